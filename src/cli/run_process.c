/* The program shares tickmark's process group, terminal and descriptors. While it runs, tickmark
   blocks every signal and takes them in turn, so the program inherits each disposition as it was.
 */
#include "cli/run_process.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNAL_BASE = 128 };

struct signal_state {
    sigset_t mask;
    struct sigaction on_child;
};

static void take_over_signals(struct signal_state *saved) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &saved->mask);
    /* An inherited SIG_IGN would throw the program's status away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &saved->on_child);
}

static void restore_signals(const struct signal_state *saved) {
    sigaction(SIGCHLD, &saved->on_child, NULL);
    sigprocmask(SIG_SETMASK, &saved->mask, NULL);
}

static void drop_pending_signals(void) {
    sigset_t all;
    sigfillset(&all);
    while (sigtimedwait(&all, NULL, &(struct timespec){0}) > 0)
        continue;
}

/* Takes a signal's default action, whatever its disposition and the mask. It is raised while
   blocked, so that with one already pending it makes a single stop. */
static void suffer(int number) {
    sigset_t only;
    sigset_t mask;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, &mask);
    sigprocmask(SIG_SETMASK, &mask, NULL);
}

static bool asks_to_stop(int number) {
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* Whether the whole process group got the signal, so that the program has it already. */
static bool went_to_group(const siginfo_t *info, pid_t program) {
    int number = info->si_signo;
    if (info->si_code != SI_KERNEL)
        return info->si_code <= 0 && info->si_pid == program;
    /* A terminal that hangs up tells only the leader of its session. */
    if (number == SIGHUP || number == SIGCONT)
        return getsid(0) != getpid();
    return number == SIGINT || number == SIGQUIT || number == SIGWINCH || asks_to_stop(number);
}

static void pass_on(const siginfo_t *info, pid_t program) {
    if (info->si_code == SI_QUEUE)
        sigqueue(program, info->si_signo, info->si_value);
    else
        kill(program, info->si_signo);
}

static int supervise(const struct process *process) {
    const pid_t program = process->pid;
    sigset_t all;
    sigfillset(&all);
    bool stop_asked = false;
    for (;;) {
        siginfo_t info;
        if (sigwaitinfo(&all, &info) < 0)
            continue;
        if (info.si_signo != SIGCHLD) {
            stop_asked |= asks_to_stop(info.si_signo);
            if (!went_to_group(&info, program))
                pass_on(&info, program);
            continue;
        }

        int status;
        if (waitpid(program, &status, WNOHANG | WUNTRACED) != program)
            continue;
        if (!WIFSTOPPED(status))
            return status;
        /* The shell must see its job stop. But whoever stops the program alone, with SIGSTOP,
           will also continue it alone. */
        const bool job_stops = asks_to_stop(WSTOPSIG(status)) || stop_asked;
        if (job_stops && process->before_stop)
            process->before_stop(process->context);
        if (job_stops)
            suffer(asks_to_stop(WSTOPSIG(status)) ? WSTOPSIG(status) : SIGTSTP);
        stop_asked = false;
    }
}

/* Returns 0 or an errno value. */
static int start(pid_t *pid, char **arguments, char **environment,
                 const struct signal_state *saved) {
    int failure[2]; /* carries the errno of a failed exec */
    if (pipe2(failure, O_CLOEXEC) != 0)
        return errno;

    pid_t parent = getpid();
    *pid = fork();
    int cause = *pid < 0 ? errno : 0;
    if (*pid == 0) {
        /* SIGKILL is the one deadly signal that cannot be passed on by hand. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            raise(SIGKILL);
        restore_signals(saved);
        execvpe(arguments[0], arguments, environment);
        cause = errno;
        _exit(write(failure[1], &cause, sizeof cause) < 0 ? STATUS_NOT_EXECUTABLE : 0);
    }

    close(failure[1]);
    if (*pid > 0 && read(failure[0], &cause, sizeof cause) > 0)
        waitpid(*pid, NULL, 0);
    close(failure[0]);
    return cause;
}

bool process_run(struct process *process, char **arguments, char **environment, GError **error) {
    struct signal_state saved;
    take_over_signals(&saved);
    int cause = start(&process->pid, arguments, environment, &saved);
    if (cause == 0)
        process->status = supervise(process);
    drop_pending_signals();
    restore_signals(&saved);
    /* Nowhere to put the summary is no reason to lose the program's status. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (cause == 0)
        return true;

    process->status = W_EXITCODE(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE, 0);
    return fail(error, "cannot run %s: %s", arguments[0], g_strerror(cause));
}

int process_mirror_end(const struct process *process) {
    if (WIFEXITED(process->status))
        return WEXITSTATUS(process->status);
    prctl(PR_SET_DUMPABLE, 0); /* a second core file would replace the program's */
    suffer(WTERMSIG(process->status));
    return STATUS_SIGNAL_BASE + WTERMSIG(process->status);
}
