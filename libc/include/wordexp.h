/* Hides newlib's, so that a configure script which tests only for the header is not misled. */
#error "ChCore has no wordexp()"
