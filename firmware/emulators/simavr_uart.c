/* simavr_uart MCU FIRMWARE.elf: runs an AVR at 16 MHz in simavr, with USART0 on standard input and output. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <avr_uart.h>
#include <sim_avr.h>
#include <sim_elf.h>

enum { HERTZ = 16000000, INSTRUCTIONS_PER_TURN = 2000 };

static avr_t *avr;
static avr_irq_t *uart;
static FILE *line;
static int ready; /* simavr's XON: its receive queue has room */

static void on_output(avr_irq_t *irq, uint32_t byte, void *unused) { putc((int)byte, line); }

static void on_xon(avr_irq_t *irq, uint32_t value, void *unused) { ready = 1; }

static void on_xoff(avr_irq_t *irq, uint32_t value, void *unused) { ready = !value; }

static void load(const char *mcu, const char *elf)
{
    static elf_firmware_t firmware;
    uint32_t flags = 0;

    line = fdopen(dup(STDOUT_FILENO), "wb");
    dup2(STDERR_FILENO, STDOUT_FILENO); /* the library prints its messages there */
    avr = avr_make_mcu_by_name(mcu);
    if (line == NULL || avr == NULL || elf_read_firmware(elf, &firmware) != 0) { exit(1); }
    avr_init(avr);
    firmware.frequency = HERTZ;
    avr_load_firmware(avr, &firmware);
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags); /* no echo to the console, no sleep when polled */
    uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
    avr_irq_register_notify(uart + UART_IRQ_OUTPUT, on_output, NULL);
    avr_irq_register_notify(uart + UART_IRQ_OUT_XON, on_xon, NULL);
    avr_irq_register_notify(uart + UART_IRQ_OUT_XOFF, on_xoff, NULL);
}

static void run_a_turn(void)
{
    int step;

    for (step = 0; step < INSTRUCTIONS_PER_TURN; step++) {
        const int state = avr_run(avr);

        if (state == cpu_Done || state == cpu_Crashed) {
            fprintf(stderr, "The firmware stopped at address 0x%x.\n", (unsigned)avr->pc);
            exit(1);
        }
    }
}

static void pass_bytes(void)
{
    static unsigned char input[256];
    static ssize_t next, end;
    struct pollfd waiting = {STDIN_FILENO, POLLIN, 0};

    fflush(line);
    if (next == end && poll(&waiting, 1, 0) > 0) {
        next = 0;
        end = read(STDIN_FILENO, input, sizeof input);
        if (end <= 0) { exit(0); }
    }
    while (ready && next < end) { avr_raise_irq(uart + UART_IRQ_INPUT, input[next++]); }
}

int main(int count, char **arguments)
{
    if (count != 3) { return 1; }
    load(arguments[1], arguments[2]);
    for (;;) {
        run_a_turn();
        pass_bytes();
    }
}
