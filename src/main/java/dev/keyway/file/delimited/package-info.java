/** CSV and other delimited text. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.file.delimited;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
