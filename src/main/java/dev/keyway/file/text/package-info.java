/** Reads, splits and writes text, for the formats that are made of lines. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.file.text;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
