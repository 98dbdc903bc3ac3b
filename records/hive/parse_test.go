package hive_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/seqtool/seqtool/records/hive"
)

const created = "CREATE TABLE t (id int) "

func TestWhatIsNotObeyedIsRefusedByName(t *testing.T) {
	for statement, name := range map[string]string{
		created + "; CREATE TABLE u (b int)":                                                                   "several tables: t, u",
		"CREATE TRANSACTIONAL TABLE t (id int)":                                                                "TRANSACTIONAL",
		created + "TBLPROPERTIES ('TRANSACTIONAL'='true')":                                                     "TRANSACTIONAL",
		created + "TBLPROPERTIES ('skip.header.line.count'='one')":                                             "skip.header.line.count",
		created + "TBLPROPERTIES ('spark.sql.sources.provider'='csv')":                                         "csv",
		created + "TBLPROPERTIES ('table_type'='ICEBERG')":                                                     "ICEBERG",
		created + "USING hive OPTIONS (fileFormat 'orc')":                                                      "orc",
		created + "USING text":                                                                                 "text",
		created + "STORED BY 'com.example.TextHandler'":                                                        "TextHandler",
		created + "STORED AS INPUTFORMAT 'a.SymlinkTextInputFormat' OUTPUTFORMAT 'a.B'":                        "SymlinkTextInputFormat",
		created + "STORED AS INPUTFORMAT 'a.Base64TextInputFormat' OUTPUTFORMAT 'a.B'":                         "Base64TextInputFormat",
		created + "; SOURCE more.sql":                                                                          "SOURCE",
		created + "STORED AS ORC":                                                                              "pyarrow reads it without a JVM",
		created + "ROW FORMAT SERDE 'org.apache.hadoop.hive.ql.io.orc.OrcSerde'":                               "pyarrow",
		created + "WITH (format = 'ORC')":                                                                      "pyarrow",
		created + "WITH (format = 'PARQUET', format_version = 2)":                                              "format_version",
		created + "STORED AS KUDU":                                                                             "KUDU",
		created + "; ALTER TABLE t DROP PARTITION (d=1)":                                                       "ALTER TABLE DROP PARTITION",
		created + "STORED AS JSONFILE; ALTER TABLE t SET FILEFORMAT PARQUET":                                   "SET FILEFORMAT",
		created + "; ALTER TABLE t PARTITION (d=1) SET FILEFORMAT RCFILE":                                      "ALTER TABLE PARTITION",
		created + "; ALTER TABLE t CHANGE b c int":                                                             `no column "b"`,
		created + "; ALTER TABLE t ADD COLUMNS (ID int)":                                                       "appears twice",
		created + "; ALTER TABLE t ADD PARTITION (d=1) LOCATION '/t/1'":                                        "LOCATION",
		created + "; ALTER TABLE t ADD PARTITION (d=1); ALTER TABLE t SET SERDEPROPERTIES ('field.delim'=',')": "partitions keep",
		created + "; ALTER TABLE t RECOVER PARTITIONS; ALTER TABLE t SET SERDEPROPERTIES ('field.delim'=',')":  "partitions keep",
		created + "; MSCK REPAIR TABLE t; ALTER TABLE t SET SERDEPROPERTIES ('field.delim'=',')":               "partitions keep",
		created + "PARTITIONED BY (d int) STORED AS JSONFILE; ALTER TABLE t SET FILEFORMAT PARQUET":            "partitions keep",
		`SET textinputformat.record.delimiter='\n'; ` + created:                                                "quotes and backslashes",
		"SET mapreduce.input.linerecordreader.line.maxlength=9; " + created:                                    "maxlength",
		"CREATE TABLE t AS SELECT 1":                                                                           "CREATE TABLE AS",
		"CREATE TABLE t LIKE u":                                                                                "LIKE u",
		created + "TBLPROPERTIES ('parquet.column.index.access'='true')":                                       "parquet.column.index.access",
		created + "TBLPROPERTIES ('serialization.sort.order'='+')":                                             "serialization.sort.order",
		created + "TBLPROPERTIES ('skip.footer.line.count'='10001')":                                           "more than 10000",
		created + "PARTITIONED BY SPEC (bucket(4, id))":                                                        "Iceberg",
		created + "SHUFFLED BY (id)":                                                                           "SHUFFLED",
		created + "COMMENT 'open":                                                                              "never closed",
		created + "ROW FORMAT SERDE 'a.MultiDelimitSerDe'":                                                     "field.delim",
		created + "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'":                                "needs the property input.regex",
		created + asCSV + " WITH SERDEPROPERTIES ('quoteChar'=',')":                                            "must differ",
		created + "; ALTER TABLE t RENAME COLUMN b TO c":                                                       `no column "b"`,
		created + "; ALTER TABLE t ADD COLUMNS (b int) FIRST":                                                  "the end of ALTER TABLE",
		"a binary" + asRegex("(.*)"):                                                                           `the column "a"`,
		"a array<int>" + asRegex("(.*)"):                                                                       `the column "a"`,
		"a decimal(2,3)":                                                                                       "decimal",
		"SET textinputformat.record.delimiter=a; SET textinputformat.record.delimiter=b; " + created:           "two values",
		"CREATE TABLE t STORED AS PARQUET":                                                                     "no columns",
		"":                                                                                                     "a table",
	} {
		_, err := hive.Parse(statement)
		assert.ErrorContains(t, err, name, statement)
	}
}

func TestWhatDoesNotBearOnTheRowsIsPassedOver(t *testing.T) {
	for statement, plain := range map[string]string{
		"USE d; SET hive.exec.parallel=true; DROP TABLE IF EXISTS t;; " + created + "; MSCK REPAIR TABLE t;": created,
		created + "TBLPROPERTIES ('transactional'='false', 'numFiles'='3', 'serialization.format'='1')":      created,
		created + "USING hive OPTIONS (fileFormat 'textfile', fieldDelim '|')":                               created + "ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' STORED AS TEXTFILE",
		"load int": "CREATE TABLE t (load int)",
		created + "TBLPROPERTIES ('parquet.column.index.access'='false', 'serialization.ddl'='struct t { i32 id}')": created,
		"SET textinputformat.record.delimiter; " + created:                                                          created,
	} {
		assertSameTable(t, plain, statement)
	}
}
