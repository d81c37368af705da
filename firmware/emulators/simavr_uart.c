/* Runs an ATmega328P ELF file in simavr, with USART0 on standard input and output. */
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include <avr_uart.h>
#include <sim_avr.h>
#include <sim_elf.h>

static FILE *line;
static int ready; /* simavr's XON: its receive queue has room */

static void on_output(avr_irq_t *irq, uint32_t byte, void *unused) { putc((int)byte, line); }

static void on_xon(avr_irq_t *irq, uint32_t value, void *unused) { ready = 1; }

static void on_xoff(avr_irq_t *irq, uint32_t value, void *unused) { ready = !value; }

int main(int count, char **arguments)
{
    static elf_firmware_t firmware;
    unsigned char input[256];
    ssize_t next = 0, end = 0;
    uint32_t flags = 0;
    avr_t *avr;
    avr_irq_t *uart;

    line = fdopen(dup(STDOUT_FILENO), "wb");
    dup2(STDERR_FILENO, STDOUT_FILENO); /* the library prints its messages there */
    avr = avr_make_mcu_by_name("atmega328p");
    if (count != 2 || line == NULL || avr == NULL || elf_read_firmware(arguments[1], &firmware) != 0) {
        return 1;
    }
    avr_init(avr);
    firmware.frequency = 16000000;
    avr_load_firmware(avr, &firmware);
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags); /* no echo to the console, no sleep when polled */
    uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
    avr_irq_register_notify(uart + UART_IRQ_OUTPUT, on_output, NULL);
    avr_irq_register_notify(uart + UART_IRQ_OUT_XON, on_xon, NULL);
    avr_irq_register_notify(uart + UART_IRQ_OUT_XOFF, on_xoff, NULL);

    for (;;) {
        struct pollfd waiting = {STDIN_FILENO, POLLIN, 0};
        int step;

        for (step = 0; step < 2000; step++) {
            const int state = avr_run(avr);

            if (state == cpu_Done || state == cpu_Crashed) {
                fprintf(stderr, "The firmware stopped at address 0x%x.\n", (unsigned)avr->pc);
                return 1;
            }
        }
        fflush(line);
        if (next == end && poll(&waiting, 1, 0) > 0) {
            next = 0;
            end = read(STDIN_FILENO, input, sizeof input);
            if (end <= 0) { return 0; }
        }
        while (ready && next < end) { avr_raise_irq(uart + UART_IRQ_INPUT, input[next++]); }
    }
}
