/* What newlib asks about the locale, and leaves undefined in this build. Text sorts by its bytes.
 */

/* NOLINTBEGIN(bugprone-reserved-identifier): newlib names these */
int __collate_load_error = 1; /* no table of an order is loaded */

int __collate_range_cmp(int first, int second)
{
    return (unsigned char)first - (unsigned char)second;
}
/* NOLINTEND(bugprone-reserved-identifier) */
