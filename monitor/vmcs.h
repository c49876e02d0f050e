/* VMX's numbers: Intel's Software Developer's Manual, volume 3, appendices A to C. */
#pragma once

enum {
    MSR_FEATURE_CONTROL = 0x3a,
    MSR_VMX_BASIC = 0x480,
    MSR_VMX_MISC = 0x485,
    MSR_VMX_CR0_FIXED0 = 0x486, /* each FIXED1 follows its FIXED0 */
    MSR_VMX_CR4_FIXED0 = 0x488,
    MSR_VMX_PROCBASED_CTLS2 = 0x48b,
    MSR_VMX_EPT_VPID_CAP = 0x48c,
    MSR_VMX_TRUE_PINBASED_CTLS = 0x48d,
    MSR_VMX_TRUE_PROCBASED_CTLS = 0x48e,
    MSR_VMX_TRUE_EXIT_CTLS = 0x48f,
    MSR_VMX_TRUE_ENTRY_CTLS = 0x490,
    MSR_VMX_VMFUNC = 0x491,
};

#define FEATURE_LOCKED 0x1ul
#define FEATURE_VMX 0x4ul
#define BASIC_REVISION 0x7fffffffu
#define BASIC_TRUE_CONTROLS (1ul << 55)
#define MISC_TIMER_SHIFT 0x1f
#define CR4_VMXE 0x2000ul

/* Four levels, write-back tables, 2 MiB and 1 GiB pages, and INVEPT for all contexts. */
#define EPT_NEEDED (1ul << 6 | 1ul << 14 | 1ul << 16 | 1ul << 17 | 1ul << 20 | 1ul << 26)
#define EPT_ALL_ACCESS 0x07
#define EPT_WRITE_BACK 0x30
#define EPTP_WRITE_BACK_4_LEVELS 0x1e
#define INVEPT_ALL 2ul
#define INVVPID_NEEDED (1ul << 32 | 1ul << 42) /* the instruction, and its all-context type */
#define INVVPID_ALL 2ul
#define VMFUNC_EPTP_SWITCHING 1ul

#define PIN_NMI_EXITING (1u << 3)
#define PIN_PREEMPTION_TIMER (1u << 6)
#define PROC_MWAIT_EXITING (1u << 10)
#define PROC_RDPMC_EXITING (1u << 11)
#define PROC_CR8_EXITING (3u << 19)
#define PROC_MOV_DR_EXITING (1u << 23)
#define PROC_IO_EXITING (1u << 24)
#define PROC_MONITOR_EXITING (1u << 29)
#define PROC_SECONDARY (1u << 31)
#define PROC2_EPT (1u << 1)
#define PROC2_TABLE_EXITING (1u << 2)
#define PROC2_RDTSCP (1u << 3)
#define PROC2_VPID (1u << 5)
#define PROC2_WBINVD_EXITING (1u << 6)
#define PROC2_VM_FUNCTIONS (1u << 13)
#define PROC2_ENCLS_EXITING (1u << 15)
#define ON_EXIT_HOST_64_BIT (1u << 9)
#define ON_EXIT_SAVE_TIMER (1u << 22)
#define ON_ENTRY_GUEST_64_BIT (1u << 9)

#define RIGHTS_CODE 0xa09b
#define RIGHTS_DATA 0xc093
#define RIGHTS_BUSY_TSS 0x008b
#define RIGHTS_UNUSABLE 0x10000
#define RIGHTS_DPL(rights) ((rights) >> 5 & 3)
#define BLOCKING_BY_STI_OR_MOV_SS 3ul
#define IO_IN 0x8
#define IO_BYTES(qualification) (((qualification)&7) + 1)
#define IO_PORT(qualification) ((uint16_t)((qualification) >> 16))

/* The fields of each segment register are two apart, in this order. */
enum segment {
    ES,
    CS,
    SS,
    DS,
    FS,
    GS,
    LDTR,
    TR
};

enum vmcs_field {
    VIRTUAL_PROCESSOR_ID = 0x0000,
    GUEST_SELECTORS = 0x0800,
    HOST_SELECTORS = 0x0c00, /* ES to GS */
    HOST_TR_SELECTOR = 0x0c0c,
    VM_FUNCTION_CONTROLS = 0x2018,
    EPT_POINTER = 0x201a,
    EPTP_LIST_ADDRESS = 0x2024,
    ENCLS_EXITING_BITMAP = 0x202e,
    VMCS_LINK_POINTER = 0x2800,
    GUEST_DEBUGCTL = 0x2802,
    PIN_CONTROLS = 0x4000,
    PROC_CONTROLS = 0x4002,
    EXCEPTION_BITMAP = 0x4004,
    PAGE_FAULT_MASK = 0x4006,
    PAGE_FAULT_MATCH = 0x4008,
    CR3_TARGET_COUNT = 0x400a,
    ON_EXIT_CONTROLS = 0x400c,
    ON_EXIT_MSR_STORE_COUNT = 0x400e,
    ON_EXIT_MSR_LOAD_COUNT = 0x4010,
    ON_ENTRY_CONTROLS = 0x4012,
    ON_ENTRY_MSR_LOAD_COUNT = 0x4014,
    ON_ENTRY_EVENT = 0x4016,
    ON_ENTRY_ERROR_CODE = 0x4018,
    ON_ENTRY_INSTRUCTION_LENGTH = 0x401a,
    PROC2_CONTROLS = 0x401e,
    INSTRUCTION_ERROR = 0x4400,
    VMEXIT_REASON = 0x4402,
    IDT_VECTORING_EVENT = 0x4408,
    IDT_VECTORING_ERROR_CODE = 0x440a,
    VMEXIT_INSTRUCTION_LENGTH = 0x440c,
    GUEST_LIMITS = 0x4800,
    GUEST_GDTR_LIMIT = 0x4810,
    GUEST_IDTR_LIMIT = 0x4812,
    GUEST_RIGHTS = 0x4814,
    GUEST_INTERRUPTIBILITY = 0x4824,
    GUEST_ACTIVITY = 0x4826,
    GUEST_SYSENTER_CS = 0x482a,
    PREEMPTION_TIMER = 0x482e,
    HOST_SYSENTER_CS = 0x4c00,
    CR0_MASK = 0x6000,
    CR4_MASK = 0x6002,
    CR0_SHADOW = 0x6004,
    CR4_SHADOW = 0x6006,
    VMEXIT_QUALIFICATION = 0x6400,
    GUEST_CR0 = 0x6800,
    GUEST_CR3 = 0x6802,
    GUEST_CR4 = 0x6804,
    GUEST_BASES = 0x6806,
    GUEST_GDTR_BASE = 0x6816,
    GUEST_IDTR_BASE = 0x6818,
    GUEST_DR7 = 0x681a,
    GUEST_RSP = 0x681c,
    GUEST_RIP = 0x681e,
    GUEST_RFLAGS = 0x6820,
    GUEST_PENDING_DEBUG = 0x6822,
    GUEST_SYSENTER_ESP = 0x6824,
    GUEST_SYSENTER_EIP = 0x6826,
    HOST_CR0 = 0x6c00,
    HOST_CR3 = 0x6c02,
    HOST_CR4 = 0x6c04,
    HOST_FS_BASE = 0x6c06,
    HOST_GS_BASE = 0x6c08,
    HOST_TR_BASE = 0x6c0a,
    HOST_GDTR_BASE = 0x6c0c,
    HOST_IDTR_BASE = 0x6c0e,
    HOST_SYSENTER_ESP = 0x6c10,
    HOST_SYSENTER_EIP = 0x6c12,
};

#define VMEXIT_ENTRY_FAILED 0x80000000u

enum {
    VMEXIT_NMI = 0,
    VMEXIT_TRIPLE_FAULT = 2,
    VMEXIT_CPUID = 10,
    VMEXIT_INVD = 13,
    VMEXIT_RDPMC = 15,
    VMEXIT_VMCALL = 18,
    VMEXIT_VMXON = 27,
    VMEXIT_CR = 28,
    VMEXIT_DR = 29,
    VMEXIT_IO = 30,
    VMEXIT_RDMSR = 31,
    VMEXIT_WRMSR = 32,
    VMEXIT_MWAIT = 36,
    VMEXIT_MONITOR = 39,
    VMEXIT_GDTR_IDTR = 46,
    VMEXIT_LDTR_TR = 47,
    VMEXIT_EPT_VIOLATION = 48,
    VMEXIT_INVEPT = 50,
    VMEXIT_PREEMPTION_TIMER = 52,
    VMEXIT_INVVPID = 53,
    VMEXIT_WBINVD = 54,
    VMEXIT_XSETBV = 55,
    VMEXIT_VMFUNC = 59,
};
