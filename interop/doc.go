// Package interop tests seqtool against real Hadoop, which Maven fetches. It needs
// Java 17, and has nothing to import.
//
//	go test -tags interop ./interop/...               files, splits, lists and jobs
//	go test -tags cluster -run Cluster ./interop/...  HDFS and YARN
//	go run ./interop/bench                            speed, side by side
package interop
