import numpy as np

from classifier.suspects import rank_suspects


def test_the_most_confident_disagreement_comes_first_and_mild_doubt_is_not_listed():
    held_out = np.array([[0.2, 0.7, 0.1], [0.9, 0.05, 0.05], [0.02, 0.08, 0.9], [0.4, 0.5, 0.1]])

    suspects = rank_suspects("abc", ["a"] * 4, held_out)

    assert [(s.index, s.guess, s.confidence) for s in suspects] == [(2, "c", 0.9), (0, "b", 0.7)]


def test_a_model_that_knows_nothing_suspects_nothing():
    assert rank_suspects("ab", ["a", "b"], np.full((2, 2), 0.5)) == []
    assert rank_suspects("ab", [], np.empty((0, 2))) == []
