/** Parquet files. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.file.parquet;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
