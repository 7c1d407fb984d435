/*
 * Loaded into Wine under qemu, which leaves the number of the trap out of a page fault's signal. Wine then reports an
 * illegal instruction, and the JVM, which stops its threads by page faults, dies. This puts the number in.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <ucontext.h>

#define PAGE_FAULT 14

int __sigaction(int signal, const struct sigaction *action, struct sigaction *old);

static void (*handle_fault)(int, siginfo_t *, void *);

static void name_trap(int signal, siginfo_t *cause, void *context) {
    if (cause->si_code == SEGV_MAPERR || cause->si_code == SEGV_ACCERR) {
        ((ucontext_t *) context)->uc_mcontext.gregs[REG_TRAPNO] = PAGE_FAULT;
    }
    handle_fault(signal, cause, context);
}

int sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
    if (signal != SIGSEGV || !action || !(action->sa_flags & SA_SIGINFO)) {
        return __sigaction(signal, action, old);
    }
    struct sigaction wrapped = *action;
    handle_fault = action->sa_sigaction;
    wrapped.sa_sigaction = name_trap;
    return __sigaction(signal, &wrapped, old);
}
