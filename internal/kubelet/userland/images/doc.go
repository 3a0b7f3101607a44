// Package images is the table of the images that are simulated. It stands for a registry.
//
// An entry names the repositories that it answers for, and says what the real image has: a base such as
// Debian, further programs and files, and a default command. A program that an entry names and that
// nobody has written is there all the same, and says that it is not simulated. One that it does not name
// is not found, as in the real image. To add an image, add an entry to table.go.
//
// An image's files are put together when it is first looked up, and all its containers share them.
//
// Left out: tags differ only in the version that a server reports, but for those that the table tells apart.
package images
