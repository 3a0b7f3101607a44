// Package system is what the command line does differently on Unix and on Windows: process groups, locks and links.
package system
