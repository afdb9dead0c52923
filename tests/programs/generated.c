/* A program that a test has written. */
#include GENERATED
