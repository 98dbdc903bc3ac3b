from decimal import Decimal
from math import inf, nan
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq

DAY = 86_400
columns = {
    "i8": (pa.int8(), [-(2**7), 2**7 - 1]),
    "i16": (pa.int16(), [-(2**15), 2**15 - 1]),
    "u8": (pa.uint8(), [2**8 - 1]),
    "u16": (pa.uint16(), [2**16 - 1]),
    "u32": (pa.uint32(), [2**32 - 1]),
    "u64": (pa.uint64(), [2**64 - 1]),
    "half": (pa.float16(), [-1.5, 65504.0, 2.0**-14, 2.0**-24, 0.0, -0.0, -inf, nan]),
    "text": (pa.string(), ["é"]),
    "json": (pa.json_(), ['{"a":[1]}']),
    "bad json": (pa.json_(), ["{"]),
    "uuid": (pa.uuid(), [UUID("00112233-4455-6677-8899-aabbccddeeff").bytes]),
    "decimal32": (pa.decimal128(9, 2), [Decimal("-9999999.99"), Decimal("0.01")]),
    "decimal64": (pa.decimal128(18, 0), [Decimal("-" + "9" * 18)]),
    "date": (pa.date32(), [-1, 2_932_896]),
    "millis": (pa.timestamp("ms", "UTC"), [-1]),
    "micros": (pa.timestamp("us", "UTC"), [-1]),
    "nanos": (pa.timestamp("ns"), [-1]),
    "time millis": (pa.time32("ms"), [0, DAY * 10**3 - 1, DAY * 10**3]),
    "time micros": (pa.time64("us"), [1]),
    "time nanos": (pa.time64("ns"), [DAY * 10**9 - 1]),
    "early time": (pa.time32("ms"), [-1]),
    "late time": (pa.time32("ms"), [DAY * 10**3 + 1]),
}
table = pa.table({name: pa.array(values + [None] * (8 - len(values)), type) for name, (type, values) in columns.items()})
pq.write_table(table, "scalars.parquet", store_schema=False, store_decimal_as_integer=True, use_dictionary=False, compression="none")
