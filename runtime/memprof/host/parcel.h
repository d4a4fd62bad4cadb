// Carries the keeper's descriptors from one of its threads to the next. Meanwhile they are messages
// that wait in a socket of the caller's, the *parcel*.
#pragma once

// Gives the parcel, or -1.
int parcel_pack(void);

// A task for the keeper: gives each descriptor its old number. The argument points to the parcel.
void parcel_unpack(void *parcel);
