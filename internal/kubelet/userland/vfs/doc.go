// Package vfs is the containers' file system, held in memory. It stands for what Linux gives a
// container runtime: an overlay of the image, bind mounts, and a mount namespace.
//
//	View     who asks, and from which directory       one for each process
//	  FS     a root volume and the mounts over it     one for each container
//	Volume   a tree of files                          an image, a container's own layer, an emptyDir
//
// A path is only ever looked up in these trees, so none can name a file of the host. Owners, modes,
// symbolic links and read-only mounts act as on Linux, and every byte that a container writes counts
// against its volume and against a Disk.
//
// Left out: hard links, named pipes, extended attributes, access times, and capabilities: root may do anything.
package vfs
