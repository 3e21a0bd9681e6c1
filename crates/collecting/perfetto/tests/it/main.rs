mod round_trip;
mod vksp;
