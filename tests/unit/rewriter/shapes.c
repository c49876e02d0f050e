/* What the tree remembers of an instruction must be what the decoder would say of it. */
#include <cases.h>

#include <rewriter/instruction.h>
#include <rewriter/shape.h>

#include "toy.h"

#define BYTES 60000

/* Few different bytes, so that beginnings come again with other bytes after them. */
static uint8_t random_byte(void)
{
    static const uint8_t common[] = {0x0f, 0x0f, 0x48, 0x66, 0x67, 0x8d, 0x05, 0x04,
                                     0x25, 0x84, 0xe8, 0xeb, 0xff, 0xc7, 0xf8, 0xa1,
                                     0xc8, 0xc4, 0xc5, 0x62, 0x8f, 0x9e};

    return random_below(8) ? common[random_below(sizeof(common))] : (uint8_t)random_below(256);
}

static void compare_at_every_byte(size_t room)
{
    static uint8_t bytes[BYTES + SHAPE_OVERRUN];
    struct shapes shapes;
    struct instruction instruction;
    size_t offsets = 0;

    REQUIRE(shapes_prepare(&shapes, room));
    for (size_t at = 0; at < BYTES; at++)
        bytes[at] = random_byte();
    for (size_t at = 0; at < BYTES; at++) {
        struct span rest = {bytes + at, at % 7 && at + 15 < BYTES ? BYTES - at : 1 + at % 3};
        struct shape shape = shape_of(&shapes, rest);
        if (!instruction_skim_bytes(rest, 0, &instruction)) {
            REQUIRE(shape.length == 0);
            continue;
        }
        REQUIRE(shape.length == instruction.decoded.length);
        REQUIRE(!(shape.traits & TRAIT_STOPS) == instruction_falls_through(&instruction));
        if (instruction_is_direct(&instruction) || instruction_is_rip_relative(&instruction)) {
            REQUIRE(shape.traits & (TRAIT_DIRECT | TRAIT_RIP_RELATIVE));
            REQUIRE((uint64_t)(shape.length + shape_offset(shape, rest.bytes)) ==
                    instruction_goal(&instruction));
            offsets++;
        }
    }
    CHECK(offsets > 1000);
    free(shapes.tree);
}

TEST(what_is_learned_under_one_rex_prefix_holds_under_the_others)
{
    struct shapes shapes, fresh;

    REQUIRE(shapes_prepare(&shapes, 8 << 20) && shapes_prepare(&fresh, 0));
    for (unsigned opcode = 0; opcode < 0x200; opcode++) {
        for (unsigned modrm = 0; modrm < 0x100; modrm += 1 + random_below(7)) {
            for (uint8_t rex = 0x40; rex <= 0x4f; rex++) {
                uint8_t bytes[2 * SHAPE_OVERRUN] = {rex, 0x0f};
                struct span all = {bytes, SHAPE_OVERRUN};
                bytes[1 + opcode / 0x100] = (uint8_t)opcode;
                bytes[2 + opcode / 0x100] = (uint8_t)modrm;
                struct shape known = shape_of(&shapes, all), right = shape_learn(&fresh, all);
                REQUIRE(memcmp(&known, &right, sizeof(known)) == 0);
            }
        }
    }
    free(shapes.tree);
    free(fresh.tree);
}

TEST(remembered_shapes_agree_with_the_decoder)
{
    compare_at_every_byte(8 << 20);
}

TEST(a_full_tree_of_shapes_still_answers_rightly)
{
    compare_at_every_byte(0);
}
