#include "shape.h"

#include "instruction.h"

#define NODE_BRANCHES 256
#define REX_W 0x08

/* A tree that is full learns no more, which costs only time. */
#define LEAST_NODES 64
#define MOST_NODES 16384
#define CODE_BYTES_A_NODE 512

bool shapes_prepare(struct shapes *shapes, size_t code_bytes)
{
    size_t nodes = LEAST_NODES + code_bytes / CODE_BYTES_A_NODE;

    shapes->count = 3 * NODE_BRANCHES;
    shapes->capacity = (nodes < MOST_NODES ? nodes : MOST_NODES) * NODE_BRANCHES;
    shapes->tree = calloc(shapes->capacity, sizeof(*shapes->tree));
    /* A leading REX has one of two nodes, by its W bit. Its other bits only choose registers. */
    for (unsigned rex = 0x40; shapes->tree && rex <= 0x4f; rex++)
        shapes->tree[rex].node = (rex & REX_W ? 2 : 1) * NODE_BRANCHES;
    return shapes->tree;
}

static struct shape describe(const struct instruction *instruction)
{
    const ZydisDecodedInstructionRaw *raw = &instruction->decoded.raw;
    bool is_direct = instruction_is_direct(instruction);

    return (struct shape){
        .length = instruction->decoded.length,
        .traits = (instruction_falls_through(instruction) ? 0 : TRAIT_STOPS) |
                  (instruction_is(instruction, ZYDIS_MNEMONIC_CALL) ? TRAIT_CALL : 0) |
                  (instruction_is(instruction, ZYDIS_MNEMONIC_JMP) ? TRAIT_JUMP : 0) |
                  (is_direct ? TRAIT_DIRECT : 0) |
                  (instruction_is_rip_relative(instruction) ? TRAIT_RIP_RELATIVE : 0) |
                  (instruction_is(instruction, ZYDIS_MNEMONIC_LEA) ? TRAIT_LEA : 0) |
                  (instruction_is_filler(instruction) ? TRAIT_FILLER : 0),
        .offset_at = is_direct ? raw->imm[0].offset : raw->disp.offset,
        .offset_size = (is_direct ? raw->imm[0].size : raw->disp.size) / 8,
    };
}

/* How many bytes decide the shape. */
static size_t beginning_of(const ZydisDecodedInstruction *decoded)
{
    if (decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW) /* whose opcode comes last */
        return decoded->length;
    /* Only with mod 0 does a SIB byte change the length, and only a gather's can be invalid. */
    if (decoded->raw.sib.offset && decoded->raw.modrm.mod &&
        decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY)
        return decoded->raw.sib.offset;
    if (decoded->raw.disp.size)
        return decoded->raw.disp.offset;
    return decoded->raw.imm[0].size ? decoded->raw.imm[0].offset : decoded->length;
}

/* NOP becomes XCHG, and there are too few segment, bound, control and debug registers. */
static bool depends_on_registers(const ZydisDecodedInstruction *decoded)
{
    if (decoded->opcode_map == ZYDIS_OPCODE_MAP_0F)
        return decoded->opcode >= 0x1a && decoded->opcode <= 0x23 && decoded->opcode != 0x1f;
    return decoded->opcode == 0x90 || decoded->opcode == 0x8c || decoded->opcode == 0x8e;
}

static void remember(struct shapes *shapes, struct span beginning, struct shape shape)
{
    union branch *branch = &shapes->tree[beginning.bytes[0]];

    for (size_t i = 1; i < beginning.size; i++) {
        if (branch->shape.length || (!branch->node && shapes->count == shapes->capacity))
            return;
        if (!branch->node) {
            branch->node = (uint32_t)shapes->count;
            shapes->count += NODE_BRANCHES;
        }
        branch = &shapes->tree[branch->node + beginning.bytes[i]];
    }
    branch->shape = shape;
}

struct shape shape_learn(struct shapes *shapes, struct span bytes)
{
    struct instruction instruction;

    if (!instruction_skim_bytes(bytes, 0, &instruction))
        return (struct shape){0};
    struct shape shape = describe(&instruction);
    if ((bytes.bytes[0] & 0xf0) != 0x40 || !depends_on_registers(&instruction.decoded))
        remember(shapes, (struct span){bytes.bytes, beginning_of(&instruction.decoded)}, shape);
    return shape;
}
