SECRET_KEY = "scaffold"
INSTALLED_APPS = ["annotate"]
