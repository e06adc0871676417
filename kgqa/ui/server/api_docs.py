"""The OpenAPI description as a page for people to read. It has no script, and loads nothing."""

from typing import Any

from jinja2 import Environment

_TEMPLATE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>kgqa over HTTP</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .2rem 1rem .2rem 0; border-bottom: 1px solid #8884; }
</style>
{% macro type_of(schema) -%}
  {% if "$ref" in schema %}{% set name = schema["$ref"].split("/")[-1] %}<a href="#{{ name }}">{{ name }}</a>
  {%- elif "anyOf" in schema %}{% for one in schema.anyOf %}{{ type_of(one) }}{{ " or " if not loop.last }}{% endfor %}
  {%- elif "enum" in schema %}{{ schema.enum | map("tojson") | join(" or ") }}
  {%- elif "items" in schema %}list of {{ type_of(schema["items"]) }}
  {%- else %}{{ schema.type or "any" }}{% endif %}
{%- endmacro %}
<h1>kgqa over HTTP</h1>
<p>{{ info.summary }} Programs can read <a href="openapi.json">openapi.json</a>.
{% for path, methods in paths.items() %}{% for method, route in methods.items() %}
<h2><code>{{ method | upper }} {{ path }}</code></h2>
<p>{{ route.description }}
<table>
{% if route.requestBody %}<tr><th>body<td>{{ type_of(route.requestBody.content["application/json"].schema) }}<td>
{% endif %}{% for status, reply in route.responses.items() %}
<tr><th>{{ status }}<td>{{ type_of(reply.content["application/json"].schema) }}<td>{{ reply.description }}
{% endfor %}</table>
{% endfor %}{% endfor %}
<h2>Types</h2>
{% for name, schema in components.schemas.items() %}
<h3 id="{{ name }}">{{ name }}</h3>
<p>{{ schema.description }}
<table><tr><th>field<th>type<th>default<th>meaning
{% for field, about in schema.get("properties", {}).items() %}
<tr><td><code>{{ field }}</code><td>{{ type_of(about) }}
<td>{{ about.default | tojson if "default" in about else "required" if field in schema.required }}
<td>{{ about.description }}
{% endfor %}</table>
{% endfor %}
</html>
"""
_PAGE = Environment(autoescape=True).from_string(_TEMPLATE)


def docs_page(description: dict[str, Any]) -> str:
    return _PAGE.render(description)
