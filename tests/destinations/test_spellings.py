from datetime import date

import pytest


@pytest.mark.parametrize("appending", ["parquet", "sqlite"], indirect=True)
def test_an_append_reads_dates_and_numbers_as_earlier_runs_settled(appending):
    def append(day, count, price):
        appending.site["/"] = f"<time>{day}</time><b>{count}</b><i>{price}</i>"
        output = {"format": "fields", "fields": {"day": "time", "count": "b", "price": "i"}}
        return appending.project.run([appending.site.url()], output=output, destination=appending.destination)

    append("31/01/2026", "980", "0,5")
    result = append("01/02/2026", "1.020", "1,250")
    assert result.column("day") == [date(2026, 1, 31), date(2026, 2, 1)]
    assert (result.column("count"), result.column("price")) == ([980, 1020], [0.5, 1.25])
