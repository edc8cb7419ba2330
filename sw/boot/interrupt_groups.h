#pragma once

/// Puts every interrupt in group 1, which only secure code can do. At reset the normal world can
/// use none of them.
extern "C" void edgevp_hand_interrupts_to_normal_world();

/// The same for just those that the calling core has to itself, 0 to 31.
extern "C" void edgevp_hand_private_interrupts_to_normal_world();
