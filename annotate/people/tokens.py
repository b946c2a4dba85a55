"""API tokens."""

import secrets

from annotate.models import Token, User
from annotate.models.accounts import digest


def create_token(user: User, name: str) -> tuple[Token, str]:
    """The token, and its secret, which cannot be shown again."""
    secret = secrets.token_hex(24)
    return Token.objects.create(user=user, name=name, digest=digest(secret)), secret


def token_owner(secret: str) -> User | None:
    return next(iter(User.objects.filter(tokens__digest=digest(secret), is_active=True)), None)
