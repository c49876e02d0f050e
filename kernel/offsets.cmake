# Writes the "#define" strings that arch/offsets.c leaves in OBJECT to the header OUTPUT.
file(STRINGS ${OBJECT} lines REGEX "^#define ")
list(JOIN lines "\n" text)
file(WRITE ${OUTPUT} "${text}\n")
