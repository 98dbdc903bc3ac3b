package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/seqtool/seqtool/internal/flags"
	"github.com/seqtool/seqtool/records"
)

func newCount() *cobra.Command {
	var input flags.Input
	cmd := &cobra.Command{
		Use:   "count PATH...",
		Short: "Print the total number of records",
		Long: `Print the total number of records. A damaged file is listed and counts up to its
damage, and the exit status is then 1.`,
		Example: "  seqtool count warehouse/",
		Args:    wantArgs(1, -1),
		RunE: func(_ *cobra.Command, paths []string) error {
			total, failed := int64(0), false
			err := verifyAll("count", &input, slices.Collect(records.List(input.FS(), paths...)), func(_ string, v records.Verdict) error {
				total, failed = total+v.Records, failed || v.Err != nil
				return nil
			})
			if err == nil {
				_, err = fmt.Println(total)
			}
			if err != nil {
				return err
			}
			return failIf(failed)
		},
	}
	input.Bind(cmd.Flags())
	return cmd
}
