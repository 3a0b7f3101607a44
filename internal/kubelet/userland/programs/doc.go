// Package programs holds the commands of simulated containers: cat, ls, wget and the like. They stand
// for BusyBox and GNU's utilities, and cover what tutorials and exercises use.
//
// Each is a function of a *userland.Process, and lists the flags that it simulates. To add one, write
// the function and give it a line in All. An image then has it if its entry in package images names it.
//
// Left out: editors, package managers, all but a little of sed and awk, and whatever reads /proc.
package programs
