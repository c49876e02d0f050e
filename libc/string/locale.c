/* What newlib's regcomp and fnmatch ask about the order of characters. The locale is always "C". */

/* NOLINTBEGIN(bugprone-reserved-identifier): newlib names these */
int __collate_load_error = 1; /* no table of an order is loaded */

int __collate_range_cmp(int first, int second)
{
    return (unsigned char)first - (unsigned char)second;
}
/* NOLINTEND(bugprone-reserved-identifier) */
