// Package volumes gives each PersistentVolumeClaim a PersistentVolume, and keeps both while they are in use.
//
//	claim ── spec.volumeName ──► volume
//	      ◄── spec.claimRef ────
//
// A binding is two pointers in two objects, and the API has no transaction over two objects. So the volume's is
// written first: whoever finds only that one, after a crash, knows to write the other.
//
// Its counterparts in Kubernetes are the persistent-volume binder, the three protection controllers, the
// ephemeral-volume controller, and a provisioner such as minikube's.
//
// Left out: there is no storage behind a volume, and nothing is attached, mounted, resized or recycled.
package volumes
