/* What runs next. Every entry into the kernel ends by giving one of these to `resume`. */
#pragma once

struct next {
    enum {
        NEXT_ANSWER, /* the caller goes on from its system call, which gives `value` */
        NEXT_REPEAT, /* the caller makes it again from thread->words, after any wait */
        NEXT_SAVED,  /* whichever thread is due goes on, from where it was saved or has been sent */
        NEXT_STEP,   /* the current thread goes on inside a gate, with `value` as its space << 32 |
                        PKRU */
    } __attribute__((mode(DI))) kind; /* a whole word, so that the pair stays in two registers */
    long value;
};

#define answer(result) ((struct next){NEXT_ANSWER, (long)(result)})
#define REPEAT_CALL ((struct next){NEXT_REPEAT, 0})
#define AS_SAVED ((struct next){NEXT_SAVED, 0})

/* Each returns from the calling function if `call` gives an error: OR_ANSWER from one that yields.
 */
#define TRY(call) RETURN_ERROR(call, (long))
#define OR_ANSWER(call) RETURN_ERROR(call, answer)
#define RETURN_ERROR(call, as) \
    do {                       \
        long error_ = (call);  \
        if (error_ < 0)        \
            return as(error_); \
    } while (0)
