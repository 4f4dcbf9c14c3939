/** What a file format implements, and what all formats share. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.file.spi;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
