"""A made-up site that is just large enough to train on."""

from itertools import product

SUBJECTS = {
    "baking": "sourdough starter flour oven crumb",
    "cycling": "bicycle chain saddle gravel tyre",
    "Postgres": "database index query vacuum planner",
}
START = 1_700_000_000

POSTS = [
    {
        "id": f"{tag}-{number}",
        "title": f"Notes on {words.split()[number % 5]}",
        "body": f"{words} {words}",
        "author": f"{tag}-writer",
        "tags": [tag, "notes"],
        "created_at": START + 3600 * order,
    }
    for order, (number, (tag, words)) in enumerate(product(range(10), SUBJECTS.items()))
]
EVENTS = [
    {"user": f"{tag}-reader-{reader}", "kind": "like", "item": f"{tag}-{reader + step}", "at": START + 200_000 + step}
    for tag, reader, step in product(SUBJECTS, range(3), range(4))
]


def populate(api):
    api.add_items(*POSTS)
    api.add_events(*EVENTS)
    return api
