"""httpd, as a client on a raw socket sees it."""

from harness import guest_cases

BIG = bytes(i % 251 for i in range(1_000_003))
SITE = {
    "/www/a.txt": "alpha",
    "/www/b.txt": "beta",
    "/www/empty": "",
    "/www/PHOTO.JPG": "picture",
    "/www/café noir.txt": "coffee",
    "/www/dir/index.html": "inside",
    "/www/bare/file": "no index here",
    "/www/big.bin": BIG,
    "/www/dir/large.bin": BIG,
}

test_httpd = guest_cases("httpd-cases", "httpd -p 8081 -t 1 /www/dir & httpd-cases", add=SITE)
