import pkgutil
from importlib import import_module

import annotate.api

app_name = "api"
urlpatterns = [
    pattern
    for module in pkgutil.walk_packages(annotate.api.__path__, "annotate.api.")
    if module.name != __name__
    for pattern in getattr(import_module(module.name), "urlpatterns", [])
]
