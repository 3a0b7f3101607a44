package tools

import (
	"time"

	"github.com/spf13/cobra"
	"go.etcd.io/etcd/etcdutl/v3/etcdutl"
)

// Etcdutl runs etcdutl's commands. They work on files, and so need no cluster.
func Etcdutl(args []string) error {
	root := &cobra.Command{Use: "etcdutl", Short: "Work on etcd's snapshots and data directories", SilenceUsage: true, SilenceErrors: true}
	root.PersistentFlags().StringVarP(&etcdutl.OutputFormat, "write-out", "w", "simple", "the `FORMAT` to print: simple, table, json, fields or protobuf")
	root.PersistentFlags().DurationVar(&etcdutl.FlockTimeout, "timeout", 10*time.Second, "how long to wait for a database that is in use; 0 is for ever")
	root.AddCommand(etcdutl.NewSnapshotCommand(), etcdutl.NewDefragCommand(), etcdutl.NewHashKVCommand(),
		etcdutl.NewMigrateCommand(), etcdutl.NewVersionCommand())
	root.SetArgs(args)
	return root.Execute()
}
