/*
 * An instruction's address and immediate move into scratch registers, built there by instructions
 * that leave the flags alone. The instruction itself then runs once, so its flags, its faults and
 * its atomicity are the original's.
 *
 *     lea   -136(%rsp), %rsp      past the red zone and a slot
 *     push  the scratch registers
 *     ...
 *     pop   them
 *     lea   136(%rsp), %rsp       or `pop %rsp` or `ret $128`, with the slot filled
 */
#include "substitute.h"

#define RED_ZONE 128
#define WORD 8
#define MOST_SCRATCH 3
#define GENERAL_REGISTERS 16

typedef ZydisEncoderOperand operand;

struct frame {
    struct emitter *emitter;
    const struct instruction *original;
    ZydisEncoderRequest request;
    ZydisRegister scratch[MOST_SCRATCH];
    unsigned saved;
    unsigned used;
};

static operand in_register(ZydisRegister name)
{
    return (operand){.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = name};
}

static operand constant(int64_t value)
{
    return (operand){.type = ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm.s = value};
}

static operand word_at(ZydisRegister base, int64_t offset)
{
    return (operand){.type = ZYDIS_OPERAND_TYPE_MEMORY,
                     .mem = {.base = base, .displacement = offset, .size = WORD}};
}

static void emit_unary(struct emitter *emitter, ZydisMnemonic mnemonic, operand only)
{
    emit_request(emitter, &(ZydisEncoderRequest){
                              .mnemonic = mnemonic, .operand_count = 1, .operands = {only}});
}

static void emit_binary(struct emitter *emitter, ZydisMnemonic mnemonic, operand to, operand from)
{
    emit_request(emitter, &(ZydisEncoderRequest){
                              .mnemonic = mnemonic, .operand_count = 2, .operands = {to, from}});
}

static void emit_sum(struct emitter *emitter, ZydisRegister to, ZydisRegister base, int64_t offset)
{
    emit_binary(emitter, ZYDIS_MNEMONIC_LEA, in_register(to), word_at(base, offset));
}

static void emit_address(struct emitter *emitter, ZydisRegister to, uint64_t address)
{
    unsigned number = to - ZYDIS_REGISTER_RAX;
    uint8_t lea[7] = {number < 8 ? 0x48 : 0x4c, 0x8d, 0x05 | (number & 7) << 3};

    emit_relative(emitter, lea, sizeof(lea), 3, address);
}

static unsigned width_of(ZydisRegister name)
{
    return ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name);
}

static ZydisRegister narrowed(ZydisRegister name, unsigned bits)
{
    unsigned number = name - ZYDIS_REGISTER_RAX;

    if (bits == 8)
        return number < 4 ? ZYDIS_REGISTER_AL + number : ZYDIS_REGISTER_SPL + (number - 4);
    if (bits == 16)
        return ZYDIS_REGISTER_AX + number;
    return bits == 32 ? ZYDIS_REGISTER_EAX + number : name;
}

static void emit_constant(struct emitter *emitter, ZydisRegister to, uint64_t value)
{
    bool invert = emitter->attempt % 2 == 0;
    bool swap = emitter->attempt % 4 >= 2;
    int32_t addend = emitter->attempt < 4 ? 0 : (int32_t)emit_random(emitter);
    uint64_t disguised = value - addend;

    disguised = invert ? ~disguised : disguised;
    disguised = swap ? __builtin_bswap64(disguised) : disguised;
    emit_binary(emitter, ZYDIS_MNEMONIC_MOV, in_register(to), constant((int64_t)disguised));
    if (swap)
        emit_unary(emitter, ZYDIS_MNEMONIC_BSWAP, in_register(to));
    if (invert)
        emit_unary(emitter, ZYDIS_MNEMONIC_NOT, in_register(to));
    if (addend)
        emit_sum(emitter, to, to, addend);
}

static bool mentions(const struct instruction *instruction, ZydisRegister name)
{
    for (size_t i = 0; i < instruction->decoded.operand_count; i++) {
        const ZydisDecodedOperand *each = &instruction->operands[i];
        if (each->type == ZYDIS_OPERAND_TYPE_REGISTER && whole_register(each->reg.value) == name)
            return true;
        if (each->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            (whole_register(each->mem.base) == name || whole_register(each->mem.index) == name))
            return true;
    }
    return false;
}

/* No instruction mentions so many registers that too few are left. */
static void open_frame(struct frame *frame, unsigned count)
{
    emit_sum(frame->emitter, ZYDIS_REGISTER_RSP, ZYDIS_REGISTER_RSP, -(RED_ZONE + WORD));
    for (unsigned i = frame->emitter->attempt; frame->saved < count; i++) {
        ZydisRegister name = ZYDIS_REGISTER_RAX + i % GENERAL_REGISTERS;
        /* A profiler or a crash report that follows frame pointers needs RBP. */
        if (name == ZYDIS_REGISTER_RSP || name == ZYDIS_REGISTER_RBP ||
            mentions(frame->original, name))
            continue;
        frame->scratch[frame->saved++] = name;
        emit_unary(frame->emitter, ZYDIS_MNEMONIC_PUSH, in_register(name));
    }
}

static void restore_scratch(struct frame *frame)
{
    for (unsigned i = frame->saved; i-- > 0;)
        emit_unary(frame->emitter, ZYDIS_MNEMONIC_POP, in_register(frame->scratch[i]));
}

static void close_frame(struct frame *frame, int64_t stack_change)
{
    restore_scratch(frame);
    emit_sum(frame->emitter, ZYDIS_REGISTER_RSP, ZYDIS_REGISTER_RSP,
             RED_ZONE + WORD + stack_change);
}

static ZydisRegister take_scratch(struct frame *frame)
{
    return frame->scratch[frame->used++];
}

static operand slot(const struct frame *frame)
{
    return word_at(ZYDIS_REGISTER_RSP, frame->saved * WORD);
}

/* How far the stack pointer is below where the original instruction would have found it. */
static int64_t depth(const struct frame *frame)
{
    return RED_ZONE + WORD + frame->saved * WORD;
}

/* Leaves `memory` meaning the same address, by another base and another displacement. */
static void replace_address(struct frame *frame, operand *memory, int64_t stack_bias)
{
    struct emitter *emitter = frame->emitter;
    ZydisRegister scratch = take_scratch(frame);
    operand address = *memory;
    int64_t rest = 0;

    address.mem.size = WORD;
    if (address.mem.index && width_of(address.mem.index) > 64) {
        address.mem.index = ZYDIS_REGISTER_NONE; /* a gather keeps its vector of indices */
        address.mem.scale = 0;
    } else {
        memory->mem.index = ZYDIS_REGISTER_NONE;
        memory->mem.scale = 0;
    }
    if (instruction_is_rip_relative(frame->original)) {
        emit_address(emitter, scratch, instruction_goal(frame->original));
    } else if (!address.mem.base && !address.mem.index) {
        emit_constant(emitter, scratch, address.mem.displacement);
    } else {
        if (whole_register(address.mem.base) == ZYDIS_REGISTER_RSP)
            address.mem.displacement += depth(frame) + stack_bias;
        /* Of the same sign as the whole, so that both parts fit in 32 bits. */
        rest = emit_random(emitter) >> 2;
        rest = address.mem.displacement < 0 ? -rest : rest;
        address.mem.displacement -= rest;
        address.mem.size = frame->original->decoded.address_width / 8;
        emit_binary(emitter, ZYDIS_MNEMONIC_LEA, in_register(scratch), address);
    }
    memory->mem.base = narrowed(scratch, frame->original->decoded.address_width);
    memory->mem.displacement = rest;
}

/* Gives a register that holds the whole value of the only operand. */
static operand load_source(struct frame *frame, int64_t stack_bias)
{
    operand source = frame->request.operands[0];
    operand value = in_register(take_scratch(frame));

    if (source.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        emit_constant(frame->emitter, value.reg.value, source.imm.u);
        return value;
    }
    replace_address(frame, &source, stack_bias);
    emit_request(frame->emitter, &(ZydisEncoderRequest){.mnemonic = ZYDIS_MNEMONIC_MOV,
                                                        .prefixes = frame->request.prefixes &
                                                                    (ZYDIS_ATTRIB_HAS_SEGMENT_FS |
                                                                     ZYDIS_ATTRIB_HAS_SEGMENT_GS),
                                                        .operand_count = 2,
                                                        .operands = {value, source}});
    return value;
}

/* RET takes the goal and restores the stack pointer in one step, which no signal can split. */
static void substitute_branch(struct frame *frame)
{
    bool has_pushed = instruction_is(frame->original, ZYDIS_MNEMONIC_CALL);

    open_frame(frame, 2);
    operand goal = load_source(frame, has_pushed ? WORD : 0);
    emit_binary(frame->emitter, ZYDIS_MNEMONIC_MOV, slot(frame), goal);
    restore_scratch(frame);
    emit_bytes(frame->emitter, (uint8_t[]){0xc2, RED_ZONE, 0}, 3);
}

static void close_frame_and_push(struct frame *frame, operand value)
{
    emit_binary(frame->emitter, ZYDIS_MNEMONIC_MOV,
                word_at(ZYDIS_REGISTER_RSP, depth(frame) - WORD), value);
    close_frame(frame, -WORD);
}

static void substitute_push(struct frame *frame)
{
    open_frame(frame, 2);
    close_frame_and_push(frame, load_source(frame, 0));
}

void push_return_address(struct emitter *emitter, const struct instruction *call)
{
    struct frame frame = {.emitter = emitter, .original = call};

    open_frame(&frame, 1);
    ZydisRegister address = take_scratch(&frame);
    emit_address(emitter, address, instruction_end(call));
    close_frame_and_push(&frame, in_register(address));
}

static void substitute_pop(struct frame *frame)
{
    ZydisEncoderRequest *store = &frame->request;

    open_frame(frame, 2);
    store->mnemonic = ZYDIS_MNEMONIC_MOV;
    store->operand_count = 2;
    store->operands[1] = in_register(take_scratch(frame));
    emit_binary(frame->emitter, ZYDIS_MNEMONIC_MOV, store->operands[1],
                word_at(ZYDIS_REGISTER_RSP, depth(frame)));
    replace_address(frame, &store->operands[0], WORD); /* POP computes it after popping */
    emit_request(frame->emitter, store);
    close_frame(frame, WORD);
}

static bool names_stack_pointer(const operand *each)
{
    return each->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           whole_register(each->reg.value) == ZYDIS_REGISTER_RSP;
}

/* Every instruction with an immediate of 16 bits or more has a twin that takes a register. */
static bool is_wide_immediate(const struct frame *frame, const operand *each)
{
    return each->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
           frame->original->decoded.raw.imm[0].size >= 16;
}

static void emit_operation(struct frame *frame)
{
    const ZydisEncoderRequest *request = &frame->request;
    const operand *operands = request->operands;

    if (request->mnemonic != ZYDIS_MNEMONIC_IMUL || request->operand_count != 3 ||
        operands[2].type != ZYDIS_OPERAND_TYPE_REGISTER) {
        emit_request(frame->emitter, request);
        return;
    }
    ZydisEncoderRequest multiply = *request;
    multiply.operand_count = 2;
    multiply.operands[0] = operands[2];
    emit_request(frame->emitter, &multiply);
    emit_binary(frame->emitter, ZYDIS_MNEMONIC_MOV, operands[0], operands[2]);
}

static void substitute_operands(struct frame *frame)
{
    operand *operands = frame->request.operands;
    const struct instruction *original = frame->original;
    ZydisRegister stack = ZYDIS_REGISTER_NONE; /* stands in for RSP */
    bool has_stack = false;
    unsigned count = 0;

    for (size_t i = 0; i < frame->request.operand_count; i++) {
        has_stack |= names_stack_pointer(&operands[i]);
        count +=
            operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY || is_wide_immediate(frame, &operands[i]);
    }
    open_frame(frame, count + has_stack);
    if (has_stack) {
        stack = take_scratch(frame);
        emit_sum(frame->emitter, stack, ZYDIS_REGISTER_RSP, depth(frame));
    }
    for (operand *each = operands; each < operands + frame->request.operand_count; each++) {
        if (each->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            replace_address(frame, each, 0);
        } else if (names_stack_pointer(each)) {
            each->reg.value = narrowed(stack, width_of(each->reg.value));
        } else if (is_wide_immediate(frame, each)) {
            ZydisRegister value = take_scratch(frame);
            emit_constant(frame->emitter, value, each->imm.u);
            *each = in_register(narrowed(value, original->decoded.operand_width));
        }
    }
    emit_operation(frame);
    if (!has_stack) {
        close_frame(frame, 0);
        return;
    }
    emit_binary(frame->emitter, ZYDIS_MNEMONIC_MOV, slot(frame), in_register(stack));
    restore_scratch(frame);
    emit_unary(frame->emitter, ZYDIS_MNEMONIC_POP, in_register(ZYDIS_REGISTER_RSP));
}

static bool uses_stack_implicitly(const struct instruction *instruction)
{
    for (size_t i = instruction->decoded.operand_count_visible;
         i < instruction->decoded.operand_count; i++)
        if (instruction->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            whole_register(instruction->operands[i].reg.value) == ZYDIS_REGISTER_RSP)
            return true;
    return false;
}

/* The commonest case, a constant into a register, needs no scratch. */
static bool substitute_load(struct frame *frame)
{
    const operand *operands = frame->request.operands;
    unsigned bits = frame->original->decoded.operand_width;

    if (frame->request.mnemonic != ZYDIS_MNEMONIC_MOV || bits < 32 ||
        operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER || names_stack_pointer(&operands[0]) ||
        operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return false;
    emit_constant(frame->emitter, whole_register(operands[0].reg.value),
                  bits == 32 ? (uint32_t)operands[1].imm.u : operands[1].imm.u);
    return true;
}

/* False for the other users of the stack, such as ENTER. */
static bool substitute_stack_user(struct frame *frame)
{
    if (frame->original->decoded.operand_width != 64 ||
        frame->request.operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER)
        return false;
    switch (frame->request.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
    case ZYDIS_MNEMONIC_CALL:
        substitute_branch(frame);
        return true;
    case ZYDIS_MNEMONIC_PUSH:
        substitute_push(frame);
        return true;
    case ZYDIS_MNEMONIC_POP:
        substitute_pop(frame);
        return true;
    default:
        return false;
    }
}

void substitute(struct emitter *emitter, const struct instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    struct frame frame = {.emitter = emitter, .original = instruction};

    if (!ZYAN_SUCCESS(ZydisEncoderDecodedInstructionToEncoderRequest(
            decoded, instruction->operands, decoded->operand_count_visible, &frame.request))) {
        emitter->spoiled = true;
    } else if (uses_stack_implicitly(instruction) ||
               instruction_is(instruction, ZYDIS_MNEMONIC_JMP)) {
        if (!substitute_stack_user(&frame))
            emitter->spoiled = true;
    } else if (!substitute_load(&frame)) {
        substitute_operands(&frame);
    }
}
