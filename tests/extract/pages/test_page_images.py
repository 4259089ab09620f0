import pytest

from tests.support.pages import SITE, extract

PICTURE = """<picture><source type=image/webp srcset="huge 2000w"><source srcset="big.png 900w, small.png 90w">
<img src=plain.png></picture>"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<img src="data:," data-src="boat.jpg">', ["boat.jpg"]),
        ("<img src=spinner.png data-lazy-src=boat.jpg>", ["boat.jpg"]),
        ('<img src=a.png srcset="b,1.png 1x,c,2.png 2x">', ["c,2.png"]),
        (PICTURE, ["big.png"]),
        ("<img src=a.png#x><img src=a.png><img><img hidden src=b.png>", ["a.png"]),
        pytest.param(f'<img src=a.png srcset="{", " * 200_000}">', ["a.png"], id="a huge empty srcset"),
    ],
)
def test_each_image_is_its_best_candidate_in_a_wanted_format(body, expected):
    assert extract(body, with_images=True).images == [f"{SITE}/docs/{name}" for name in expected]


def test_the_wanted_formats_decide_between_candidates():
    assert extract(PICTURE, with_images=True, image_formats={"webp"}).images == [f"{SITE}/docs/huge"]


def test_images_come_from_the_kept_parts():
    body = '<img src=/logo.png><main><img src=/a.png alt=" A  boat"><aside><img src=/ad.png></aside></main>'
    record = extract(body, include=["main"], exclude=["aside"], with_images=True).records[0]
    assert record["images"] == [{"url": f"{SITE}/a.png", "alt": "A boat"}]
