"""Places and dates: words with a capital that are seldom people."""

from functools import cache
from importlib import import_module

from facenamer.text.words import fold, word_set

_DATES = word_set("""
    monday tuesday wednesday thursday friday saturday sunday christmas easter thanksgiving halloween
    january february march april may june july august september october november december
""")


@cache
def places_and_dates() -> frozenset[str]:
    """Folded. Faker's countries, with their capitals and the cities of their time zones, and the American states."""
    places = list(import_module("faker.providers.address.en_US").Provider.states)
    for country in import_module("faker.providers.date_time").Provider.countries:
        cities = (zone.rpartition("/")[2] for zone in country.timezones)
        places += [country.name, country.continent, country.capital, *cities]
    usual_names = import_module("faker.providers.person.en_US").Provider.first_names  # April, Jordan
    return _DATES.union(map(fold, places)).difference(map(fold, usual_names))
