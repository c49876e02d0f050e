chcore_program(httpd-cases SOURCES requests.c connections.c peer.c TEST)
