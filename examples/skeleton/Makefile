# Each .c file here becomes a program in bin/, which the guest sees in /bin.
CHCORE ?= chcore
# --two-xmm makes calls cheaper. Take it out if the server does much floating-point arithmetic.
CFLAGS = -O2 -g -Wall -Wextra --two-xmm
PROGRAMS = $(patsubst %.c,bin/%,$(wildcard *.c))

.PHONY: all run test clean
all: $(PROGRAMS)

bin/%: %.c $(wildcard *.h)
	@mkdir -p bin
	"$(CHCORE)" cc $(CFLAGS) -o $@ $<

run: all
	"$(CHCORE)" run --add bin:/bin $(ARGS)

test: all
	"$(CHCORE)" run --add bin:/bin --add test.sh:/test.sh --timeout 120 $(ARGS) -c 'sh /test.sh'

clean:
	rm -rf bin
