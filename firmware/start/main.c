/* The verification firmware: nothing but the link. */
#include "board.h"

int main(void)
{
    firmfit_board_init();
    for (;;) { firmfit_link_poll(); }
}
