"""One offline HTML file."""

from collections.abc import Sequence

from jinja2 import Environment
from plotly.offline import get_plotlyjs

from clv_assets.core.results import Results
from clv_assets.core.sections import Headline, Section

_PAGE = """<!doctype html><meta charset="utf-8"><script>{{ plotly|safe }}</script><h1>{{ title }}</h1>
{% for it in headlines %}<p>{{ it.label }}: <b>{{ it.value }}</b> {{ it.detail }}</p>{% endfor %}
{% for section in sections %}<h2>{{ section.title }}</h2>{% for it in section.blocks %}
{% if it.title is defined %}<h3>{{ it.title }}</h3>{% endif %}
{% if it.figure is defined %}{{ it.figure.to_html(full_html=False, include_plotlyjs=False)|safe }}
{% elif it.rows is defined %}{{ it.rows.to_html(index=False)|safe }}
{% else %}<p>{{ it.text }}{{ it.label }} {{ it.value }}</p>{% endif %}{% endfor %}{% endfor %}"""


def render(results: Results, headlines: Sequence[Headline], sections: Sequence[Section]) -> str:
    page = Environment(autoescape=True).from_string(_PAGE)
    return page.render(title=results.project.name, headlines=headlines, sections=sections, plotly=get_plotlyjs())
