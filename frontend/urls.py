import pkgutil
from importlib import import_module

import frontend.views

urlpatterns = [
    pattern
    for module in pkgutil.walk_packages(frontend.views.__path__, "frontend.views.")
    for pattern in getattr(import_module(module.name), "urlpatterns", [])
]
