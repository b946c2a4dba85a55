from termkin.settings import *  # noqa: F403
