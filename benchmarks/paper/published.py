"""The figures of Carterette, Jones, Greiner and Barr (2006), as printed."""

from typing import NamedTuple


class Table(NamedTuple):
    accuracy: float
    #: Max F1, AUC, precision, recall and, where the paper gives it, share.
    rows: dict[str, tuple[float, ...]]


#: Table 3. The paper gives no share of hypernyms, so ours follows its check in 6.2: 2.1 to 80 unrelated.
BINARY_MAX_F1 = {"logistic regression": 0.348, "linear SVM": 0.453}
HYPERNYMS_PER_UNRELATED = 2.1 / 80

TABLES = {
    "4(a)": Table(
        0.927,
        {
            "no_relationship": (0.98, 0.986, 0.979, 0.985, 0.8),
            "synonym": (0.028, 0.856, 0.0, 0.0, 0.003),
            "hypernym": (0.185, 0.888, 0.512, 0.019, 0.021),
            "hyponym": (0.193, 0.89, 0.462, 0.016, 0.021),
            "coordinate": (0.808, 0.971, 0.714, 0.931, 0.148),
            "meronym": (0.158, 0.905, 0.615, 0.05, 0.003),
            "holonym": (0.12, 0.883, 0.909, 0.062, 0.003),
        },
    ),
    "4(b)": Table(
        0.749,
        {
            "synonym": (0.086, 0.683, 0.0, 0.0, 0.017),
            "hypernym": (0.337, 0.708, 0.563, 0.077, 0.106),
            "hyponym": (0.341, 0.72, 0.527, 0.08, 0.106),
            "coordinate": (0.857, 0.737, 0.757, 0.986, 0.741),
            "meronym": (0.251, 0.777, 0.5, 0.068, 0.015),
            "holonym": (0.277, 0.767, 0.522, 0.075, 0.015),
        },
    ),
    "5(a)": Table(
        0.385,
        {
            "no_relationship": (0.281, 0.611, 0.067, 0.006, 0.106),
            "synonym": (0.269, 0.656, 0.293, 0.167, 0.045),
            "hypernym": (0.14, 0.626, 0.0, 0.0, 0.037),
            "hyponym": (0.121, 0.61, 0.0, 0.0, 0.037),
            "coordinate": (0.506, 0.76, 0.303, 0.888, 0.21),
            "spelling_change": (0.288, 0.677, 0.121, 0.022, 0.11),
            "stemmed_form": (0.571, 0.834, 0.769, 0.26, 0.048),
            "url_change": (0.742, 0.919, 0.767, 0.691, 0.162),
            "generalization": (0.082, 0.547, 0.0, 0.0, 0.035),
            "specialization": (0.085, 0.528, 0.0, 0.0, 0.035),
            "other_relationship": (0.393, 0.681, 0.384, 0.364, 0.175),
        },
    ),
    "5(b)": Table(
        0.692,
        {
            "no_relationship": (0.602, 0.883, 0.639, 0.497, 0.106),
            "synonym": (0.477, 0.851, 0.571, 0.278, 0.045),
            "hypernym": (0.167, 0.686, 0.125, 0.017, 0.037),
            "hyponym": (0.136, 0.66, 0.0, 0.0, 0.037),
            "coordinate": (0.747, 0.935, 0.624, 0.862, 0.21),
            "spelling_change": (0.814, 0.97, 0.703, 0.916, 0.11),
            "stemmed_form": (0.781, 0.972, 0.788, 0.675, 0.048),
            "url_change": (1.0, 1.0, 1.0, 1.0, 0.162),
            "generalization": (0.49, 0.883, 0.489, 0.393, 0.035),
            "specialization": (0.584, 0.854, 0.6, 0.589, 0.035),
            "other_relationship": (0.641, 0.895, 0.603, 0.661, 0.175),
        },
    ),
    "6(a)": Table(
        0.714,
        {
            "no_relationship": (0.531, 0.878, 0.616, 0.643, 0.104),
            "synonym": (0.355, 0.82, 0.506, 0.212, 0.042),
            "hypernym": (0.173, 0.821, 0.1, 0.02, 0.02),
            "hyponym": (0.173, 0.797, 0.059, 0.01, 0.02),
            "coordinate": (0.635, 0.921, 0.59, 0.703, 0.139),
            "spelling_change": (0.778, 0.96, 0.625, 0.904, 0.149),
            "stemmed_form": (0.703, 0.973, 0.786, 0.589, 0.034),
            "url_change": (1.0, 1.0, 1.0, 1.0, 0.298),
            "generalization": (0.565, 0.916, 0.575, 0.483, 0.048),
            "specialization": (0.661, 0.926, 0.652, 0.506, 0.047),
            "other_relationship": (0.539, 0.898, 0.575, 0.483, 0.098),
        },
    ),
    "6(b)": Table(
        0.714,
        {
            "no_relationship": (0.466, 0.764, 0.549, 0.482, 0.104),
            "synonym": (0.351, 0.745, 0.493, 0.178, 0.042),
            "hypernym": (0.133, 0.728, 0.0, 0.0, 0.02),
            "hyponym": (0.163, 0.733, 0.0, 0.0, 0.02),
            "coordinate": (0.539, 0.832, 0.565, 0.732, 0.139),
            "spelling_change": (0.723, 0.917, 0.628, 0.902, 0.149),
            "stemmed_form": (0.656, 0.964, 0.797, 0.583, 0.034),
            "url_change": (1.0, 1.0, 1.0, 1.0, 0.298),
            "generalization": (0.492, 0.852, 0.604, 0.604, 0.048),
            "specialization": (0.578, 0.869, 0.67, 0.644, 0.047),
            "other_relationship": (0.436, 0.79, 0.55, 0.444, 0.098),
        },
    ),
    "6(c)": Table(
        0.587,
        {
            "no_relationship": (0.512, 0.808, 0.502, 0.486),
            "synonym": (0.35, 0.759, 0.478, 0.212),
            "hypernym": (0.156, 0.71, 0.25, 0.02),
            "hyponym": (0.187, 0.739, 0.125, 0.02),
            "coordinate": (0.634, 0.885, 0.587, 0.706),
            "spelling_change": (0.774, 0.939, 0.617, 0.906),
            "stemmed_form": (0.717, 0.967, 0.802, 0.601),
            "generalization": (0.581, 0.885, 0.598, 0.634),
            "specialization": (0.665, 0.906, 0.657, 0.468),
            "other_relationship": (0.529, 0.847, 0.559, 0.469),
        },
    ),
    "7": Table(
        0.648,
        {
            "no_relationship": (0.758, 0.719, 0.66, 0.882, 0.578),
            "synonym": (0.431, 0.901, 0.617, 0.199, 0.024),
            "hypernym": (0.284, 0.803, 0.367, 0.061, 0.018),
            "hyponym": (0.212, 0.804, 0.415, 0.056, 0.016),
            "coordinate": (0.588, 0.713, 0.615, 0.369, 0.355),
            "other_relationship": (0.206, 0.739, 0.375, 0.019, 0.008),
        },
    ),
    "8": Table(
        0.49,
        {
            "no_relationship": (0.525, 0.671, 0.485, 0.354, 0.319),
            "synonym": (0.381, 0.671, 0.684, 0.125, 0.13),
            "hypernym": (0.211, 0.605, 0.0, 0.0, 0.062),
            "hyponym": (0.125, 0.501, 0.0, 0.0, 0.062),
            "coordinate": (0.623, 0.628, 0.485, 0.844, 0.426),
        },
    ),
}

NOUN_SHARES = {relation: row[-1] for relation, row in TABLES["4(a)"].rows.items()}
