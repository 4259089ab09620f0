import pytest

from tests.support.site import json_reply


def test_rows_with_fields_named_row_and_column_are_known_by_their_key(project, site):
    def changes(*seats):
        site["/"] = json_reply([{"row": row, "column": 1, "id": id_} for row, id_ in seats])
        result = project.run(
            [site.url()],
            output={"format": "json"},
            incremental=True,
            destination={"key": ["id"]},
        )
        return result.column("_change")

    changes((1, "a"))
    assert changes((2, "a"), (1, "b")) == ["changed", "new"]


@pytest.mark.parametrize("pin", [{"from": "Item No"}, {"from": "itemno"}, {"from": "Label", "regex": "^."}])
def test_rows_are_known_by_a_key_that_is_renamed(project, site, pin):
    def changes(*items):
        site["/"] = json_reply([{"n": n, "Item No": id_, "Label": f"{id_} {n}"} for n, id_ in items])
        settings = {"columns": {"id": pin}, "destination": {"key": ["id"]}, "incremental": True}
        return project.run([site.url()], output={"format": "json"}, **settings).column("_change")

    changes((1, "a"))
    assert changes((2, "a"), (1, "b")) == ["changed", "new"]
