from django.forms.renderers import TemplatesSetting


class FormRenderer(TemplatesSetting):
    """`{{ form }}` and `{{ field.as_field_group }}` give the site's own markup."""

    form_template_name = "frontend/forms/form.html"
    field_template_name = "frontend/forms/field.html"
