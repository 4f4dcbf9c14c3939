/** Types, columns, batches and conversions. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.data;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
