import base64
import hashlib
import struct
import zlib

from tests.support.site import Reply, links, picture

IMAGES = {"include": True}


def image(format_="PNG", content_type="image/png", **options):
    return Reply(picture(format_, **options), content_type=content_type)


def test_images_are_judged_by_their_bytes(project, site):
    site["/"] = '<img src=a.jpg><img src=b alt=" A  boat "><img src=c.png><img src=d.jpg><img src=e.svg>'
    site.serve({"/a.jpg": image("WEBP", "image/jpeg"), "/b": image("PNG", "application/octet-stream")})
    site.serve(
        {"/c.png": "<html>Oops</html>", "/d.jpg": picture("JPEG", (600, 600))[:-2000], "/e.svg": "<svg/>"}
    )
    result = project.run([site.url()], images=IMAGES)
    path = f"images/{hashlib.sha256(picture()).hexdigest()}.png"
    assert result.records[0]["images"] == [
        {"url": site.url("/b"), "alt": "A boat", "format": "png", "width": 8, "height": 6}
        | {"bytes": len(picture()), "path": path}
    ]
    assert (project.output / path).read_bytes() == result.report.dataset.read_image(path) == picture()
    reasons = [result.reason(url) for url in site.urls("/a.jpg", "/c.png", "/d.jpg", "/e.svg")]
    assert reasons == ["image_format", "not_an_image", "not_an_image", "image_format"]


def test_a_logo_on_every_page_is_downloaded_and_stored_once(project, site):
    urls = site.serve({f"/{number}": "<img src=/logo.jpg><img src=/copy.jpeg>" for number in range(30)})
    site.serve({"/logo.jpg": image("JPEG"), "/copy.jpeg": image("JPEG")})
    result = project.run(urls, images=IMAGES | {"formats": "JPG"})
    assert site.paths.count("/logo.jpg") == 1
    assert {len(images) for images in result.column("images")} == {2}
    assert len(list((project.output / "images").iterdir())) == result.report.images == 1


def test_only_the_images_of_kept_parts_of_kept_pages_are_requested(project, site):
    site["/"] = f"<main><img src=/home.png></main>{links('/item')}"
    site["/item"] = (
        "<img src=/logo.png><main><img src=/a.png><aside><img src=/ad.png></aside><img hidden src=/h.png>"
    )
    output = {"include_tags": "main", "exclude_tags": "aside"}
    project.run([site.url()], "recursive", {"keep_urls": "*/item"}, images=IMAGES, output=output)
    assert site.paths == ["/", "/item", "/a.png"]


def test_no_image_is_requested_unless_asked_for(project, site):
    result = project.run(site.serve({"/": "<img src=a.png>"}))
    assert (site.paths, "images" in result.records[0]) == (["/"], False)


def test_an_inlined_image_is_stored_too(project, site):
    inlined = base64.b64encode(picture(size=(300, 300))).decode()
    result = project.run(site.serve({"/": f'<img src="data:image/png;base64,{inlined}">'}), images=IMAGES)
    assert result.records[0]["images"][0]["width"] == 300
    assert len(result.ledger[1]["url"]) < 100


def test_an_image_of_too_many_pixels_is_refused_undecoded(project, site):
    header = b"IHDR" + struct.pack(">IIBBBBB", 12_000, 12_000, 8, 2, 0, 0, 0)
    site["/big.png"] = picture()[:12] + header + struct.pack(">I", zlib.crc32(header)) + picture()[33:]
    result = project.run(site.serve({"/": "<img src=big.png>"}), images=IMAGES)
    assert result.reason(site.url("/big.png")) == "too_large"
