package hive_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/seqtool/seqtool/records/hive"
)

const commas = " ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' "

func assertSameTable(t *testing.T, plain, statement string) {
	t.Helper()
	got, err := hive.Parse(statement)
	require.NoError(t, err, statement)
	want, err := hive.Parse(plain)
	require.NoError(t, err, plain)
	assert.Equal(t, want, got, statement)
}

var alterations = map[string]string{
	"ADD COLUMNS (c date COMMENT 'new', d int) CASCADE":                 "a int, b string, c date, d int",
	"REPLACE COLUMNS (c date)":                                          "c date",
	"CHANGE COLUMN A c bigint":                                          "c bigint, b string",
	"CHANGE a a bigint COMMENT 'wider' AFTER b":                         "b string, a bigint",
	"CHANGE b c string FIRST":                                           "c string, a int",
	"RENAME COLUMN a TO c":                                              "c int, b string",
	"RENAME TO u; ALTER TABLE u ADD COLUMN c int":                       "a int, b string, c int",
	"SET SERDEPROPERTIES ('field.delim'=',')":                           "a int, b string" + commas,
	"SET TBLPROPERTIES ('serialization.null.format'='')":                "a int, b string ROW FORMAT DELIMITED NULL DEFINED AS ''",
	"SET SERDE 'a.AvroSerDe'":                                           "a int, b string STORED AS AVRO",
	"SET SERDE 'a.OpenCSVSerde' WITH SERDEPROPERTIES ('quoteChar'='|')": "a int, b string" + asCSV + " WITH SERDEPROPERTIES ('quoteChar'='|')",
	"SET FILEFORMAT INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat' OUTPUTFORMAT 'a.B' SERDE 'a.OpenCSVSerde'": "a int, b string" + asCSV + " STORED AS TEXTFILE",
	"SET SERDE 'a.AvroSerDe'; ALTER TABLE t SET FILEFORMAT PARQUET":                                                   "a int, b string STORED AS PARQUET",
	"ADD PARTITION (d='a:b', h=-1) LOCATION '/t/d=a%3Ab/h=-1/'":                                                       "a int, b string",
	"ADD IF NOT EXISTS PARTITION (d=1) PARTITION (d=2)":                                                               "a int, b string",
	"SET LOCATION '/u'; ALTER TABLE other DROP PARTITION (d=1)":                                                       "a int, b string",
	"SET TBLPROPERTIES ('skip.x'='1'); ALTER TABLE t UNSET TBLPROPERTIES ('skip.x')":                                  "a int, b string",
}

func TestAlterTableIsHonoured(t *testing.T) {
	for alteration, plain := range alterations {
		assertSameTable(t, plain, "USE d; CREATE TABLE t (a int, b string); ALTER TABLE d.T "+alteration)
	}
}

var dialects = map[string]string{
	// Impala
	`Query: show create table t
+--------------------------------------------------+
| result                                           |
+--------------------------------------------------+
| CREATE EXTERNAL TABLE default.t (                |
|   a INT                                          |
| )                                                |
| PARTITIONED BY (                                 |
|   day STRING                                     |
| )                                                |
| SORT BY LEXICAL (                                |
|   a                                              |
| )                                                |
| ROW FORMAT DELIMITED FIELDS TERMINATED BY ','    |
| WITH SERDEPROPERTIES ('field.delim'=',')         |
| STORED AS TEXTFILE                               |
| CACHED IN 'pool' WITH REPLICATION = 2            |
| TBLPROPERTIES ('OBJCAPABILITIES'='EXTREAD')      |
+--------------------------------------------------+
Fetched 1 row(s) in 0.01s`: "a int PARTITIONED BY (day string)" + commas + "STORED AS TEXTFILE",
	created + "WITH SERDEPROPERTIES ('serialization.format'='1') STORED AS RCFILE": created + asTextCells,
	// Athena
	"CREATE EXTERNAL TABLE `t`(\n `a` int COMMENT 'from deserializer')\nROW FORMAT SERDE\n 'org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe'\n" +
		"STORED AS INPUTFORMAT\n 'org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat'\nOUTPUTFORMAT 'a.B'\n" +
		"LOCATION\n 's3://b/t'\nTBLPROPERTIES ('classification'='parquet')": "a int STORED AS PARQUET",
	// Trino
	`      Create Table
------------------------
 CREATE TABLE hive.web.t (
    "order" varchar COMMENT 'it''s a \',
    b varbinary,
    c timestamp(3),
    d array(ROW(e real, "f g" map(varchar(2), integer))),
    day date
 )
 COMMENT U&'\8BB0'
 WITH (
    bucket_count = 5,
    bucketed_by = ARRAY['b','c'],
    format = 'TEXTFILE',
    null_format = '\n',
    partitioned_by = ARRAY['day'],
    sorted_by = ARRAY[],
    textfile_field_separator = U&'\001F',
    textfile_field_separator_escape = '\'
 )
(1 row)`: "`order` string, b binary, c timestamp, d array<struct<e:float,`f g`:map<varchar(2),int>>> PARTITIONED BY (day date) " +
		`ROW FORMAT DELIMITED FIELDS TERMINATED BY '\037' ESCAPED BY '\\' NULL DEFINED AS '\\n' STORED AS TEXTFILE`,
	created + "WITH (format = 'RCBINARY')": created + "STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.RCFileInputFormat' OUTPUTFORMAT 'a.B'",
	// Spark and Hive
	created + "USING parquet":                                                          created + "STORED AS PARQUET",
	created + "USING hive OPTIONS (serde 'a.OpenCSVSerde')":                            created + asCSV,
	created + `ROW FORMAT DELIMITED NULL DEFINED AS '\N'`:                              created,
	created + `ROW FORMAT DELIMITED FIELDS TERMINATED BY '\u002c'`:                     created + commas,
	created + "SKEWED BY (id) ON (7) STORED AS DIRECTORIES":                            created,
	"CREATE TABLE ${hivevar:db}.t_${n} (id int)":                                       created,
	"SET hive.default.fileformat=SequenceFile; SET a=it's; " + created:                 created + "STORED AS SEQUENCEFILE",
	"SET textinputformat.record.delimiter= |~; " + created:                             created + "TBLPROPERTIES ('textinputformat.record.delimiter'='|~')",
	"CREATE TABLE t (old int); DROP TABLE t; CREATE TABLE IF NOT EXISTS t (id int)":    created,
	created + "; CREATE TABLE IF NOT EXISTS t (new int); SHOW CREATE TABLE t":          created,
	"CREATE TABLE t STORED AS AVRO TBLPROPERTIES ('avro.schema.url'='hdfs:///t.avsc')": "CREATE TABLE t ROW FORMAT SERDE 'a.AvroSerDe' WITH SERDEPROPERTIES ('avro.schema.url'='hdfs:///t.avsc')",
}

func TestWhatOtherSystemsPrint(t *testing.T) {
	for statement, plain := range dialects {
		assertSameTable(t, plain, statement)
	}
}

const warehouse = `USE sales; CREATE TABLE orders (a int) CREATE TABLE odd (b geometry) STORED AS ORC;
CREATE TABLE logs.orders (c int); CREATE TABLE copy LIKE orders; ALTER TABLE odd COMPACT 'major'; CREATE TABLE sums AS SELECT 1`

func TestOneOfSeveralTablesIsPicked(t *testing.T) {
	script, err := hive.ParseScript(warehouse)
	require.NoError(t, err)
	assert.Equal(t, []string{"sales.orders", "sales.odd", "logs.orders", "sales.copy", "sales.sums"}, script.Names())
	for name, plain := range map[string]string{"Sales.Orders": "a int", "logs.orders": "c int", "copy": "a int"} {
		got, err := script.Table(name)
		require.NoError(t, err, name)
		want, err := hive.Parse(plain)
		require.NoError(t, err)
		assert.Equal(t, want, got, name)
	}
	for name, says := range map[string]string{"orders": "several tables", "odd": "geometry", "none": "only: sales.orders, "} {
		_, err := script.Table(name)
		assert.ErrorContains(t, err, says, name)
	}
	for path, name := range map[string]string{
		"/w/copy": "sales.copy", "s3://b/copy/": "sales.copy", "/w/copy/dt=1/h=*/000000_0": "sales.copy", "/w/logs.db/orders": "logs.orders",
		"/w/orders": "", "/copy/w/other": "", "/copy/other/": "",
	} {
		assert.Equal(t, name, script.NameAt(path), path)
	}
}

func TestAnAlterTableMustMeanOneTable(t *testing.T) {
	script, err := hive.ParseScript(warehouse + "; ALTER TABLE orders ADD COLUMNS (d int)")
	require.NoError(t, err)
	_, err = script.Table("logs.orders")
	assert.NoError(t, err, "USE has named the database")

	script, err = hive.ParseScript("CREATE TABLE a.t (b int); CREATE TABLE c.t (d int); ALTER TABLE t ADD COLUMNS (e int)")
	require.NoError(t, err)
	_, err = script.Table("a.t")
	assert.ErrorContains(t, err, "put the database before it")

	assertSameTable(t, "a int, b int", "a int; ALTER TABLE any ADD COLUMNS (b int)")
}

func FuzzScript(f *testing.F) {
	f.Add(warehouse)
	for statement := range dialects {
		f.Add(statement)
	}
	for alteration := range alterations {
		f.Add("CREATE TABLE t (a int, b string); ALTER TABLE t " + alteration)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		script, err := hive.ParseScript(spec)
		if err != nil {
			return
		}
		for _, name := range script.Names() {
			table, err := script.Table(name)
			require.NotEqual(t, table == nil, err == nil)
			if err == nil {
				table.Partitions()
			}
		}
	})
}
