-- Every statement of `roughsql reduce --table loans --method gain --sample 60`, in the postgres
-- dialect, for 200 rows of loans(owner BOOLEAN, purpose TEXT, income DOUBLE, repaid TEXT),
-- without the held-out run.
-- Written by `python tests/engines/plans.py`; a test fails when the planner's SQL differs.
-- In a read-only transaction, each temporary table is a WITH clause.
-- Working tables of up to 100,000 rows are searched in DuckDB.

-- Measuring the columns

SELECT
  x,
  shown,
  w,
  copies,
  records,
  squares
FROM (
  SELECT
    x,
    shown,
    CAST(SUM(w) AS BIGINT) AS w,
    CAST(SUM(copies) AS BIGINT) AS copies,
    CAST(SUM(records) AS BIGINT) AS records,
    SUM(CAST(copies AS DOUBLE PRECISION) * copies) - (
      CAST(CAST(SUM(copies) AS BIGINT) AS DOUBLE PRECISION) * CAST(CAST(SUM(copies) AS BIGINT) AS DOUBLE PRECISION) * CAST('0.00398406374501992' AS DOUBLE PRECISION)
    ) AS squares
  FROM (
    SELECT
      CAST("repaid" AS TEXT) COLLATE "C" AS x,
      CAST("repaid" AS TEXT) COLLATE "C" AS shown,
      CAST(SUM(CAST(1 AS BIGINT)) AS BIGINT) AS w,
      CAST(SUM(CAST(1 AS BIGINT)) AS BIGINT) AS copies,
      COUNT(*) AS records
    FROM loans AS t
    GROUP BY
      1,
      2
  ) AS t
  GROUP BY
    1,
    2
) AS t
LIMIT 10010;

SELECT
  COUNT(*),
  COUNT(v0),
  MIN(v0),
  MAX(v0),
  MIN(CASE WHEN v0 <> FLOOR(v0) THEN v0 END),
  COUNT(v1),
  COUNT(v2)
FROM (
  SELECT
    v0,
    v1,
    v2
  FROM (
    SELECT
      NULLIF(CAST("income" AS DOUBLE PRECISION), CAST('NaN' AS DOUBLE PRECISION)) AS v0,
      CAST("owner" AS TEXT) COLLATE "C" AS v1,
      CAST("purpose" AS TEXT) COLLATE "C" AS v2
    FROM loans AS t
  ) AS t
) AS t;

SELECT
  c,
  COUNT(*)
FROM (
  SELECT
    c,
    k
  FROM (
    SELECT
      m.c,
      CASE m.c WHEN 1 THEN CAST(v1 AS TEXT) WHEN 2 THEN CAST(v2 AS TEXT) END AS k
    FROM (
      SELECT
        v1,
        v2
      FROM (
        SELECT
          CAST("owner" AS TEXT) COLLATE "C" AS v1,
          CAST("purpose" AS TEXT) COLLATE "C" AS v2
        FROM loans AS t
      ) AS t
    ) AS t
    CROSS JOIN (
      SELECT
        CAST(c AS BIGINT) AS c
      FROM (VALUES
        (1),
        (2)) AS t(c)
    ) AS m
  ) AS t
  WHERE
    NOT k IS NULL
  GROUP BY
    1,
    2
) AS t
GROUP BY
  1;

SELECT
  c,
  k
FROM (
  SELECT
    m.c,
    CASE m.c WHEN 1 THEN v2 END AS k
  FROM (
    SELECT
      v2
    FROM (
      SELECT
        CAST("purpose" AS TEXT) COLLATE "C" AS v2
      FROM loans AS t
    ) AS t
  ) AS t
  CROSS JOIN (
    SELECT
      CAST(c AS BIGINT) AS c
    FROM (VALUES
      (1)) AS t(c)
  ) AS m
) AS t
WHERE
  NOT k IS NULL
GROUP BY
  1,
  2;

SELECT
  tile,
  MIN(v),
  MAX(n),
  CAST(SUM(n) AS BIGINT),
  COUNT(*),
  CAST(SUM(CASE WHEN n = 1 THEN 1 ELSE 0 END) AS BIGINT),
  CAST(SUM(CASE WHEN n = 2 THEN 1 ELSE 0 END) AS BIGINT)
FROM (
  SELECT
    v,
    n,
    NTILE(100) OVER (ORDER BY v) AS tile
  FROM (
    SELECT
      v,
      CAST(SUM(w) AS BIGINT) AS n
    FROM (
      SELECT
        v1 AS v,
        y AS y,
        w AS w
      FROM (
        SELECT
          v1,
          CAST(CASE d WHEN 'n' THEN 0 ELSE 1 END AS BIGINT) AS y,
          w
        FROM (
          SELECT
            CAST("owner" AS TEXT) COLLATE "C" AS v1,
            CAST("repaid" AS TEXT) COLLATE "C" AS d,
            CAST(1 AS BIGINT) AS w
          FROM loans AS t
        ) AS t
      ) AS t
    ) AS t
    WHERE
      NOT v IS NULL
    GROUP BY
      1
  ) AS t
) AS t
GROUP BY
  1;

-- Coding the values

SELECT
  c,
  k,
  y,
  CAST(SUM(w) AS BIGINT),
  MIN(k),
  MAX(k)
FROM (
  SELECT
    m.c,
    CASE m.c WHEN 0 THEN CAST(v0 AS DOUBLE PRECISION) END AS k,
    y,
    w
  FROM (
    SELECT
      v0,
      CAST(CASE d WHEN 'n' THEN 0 ELSE 1 END AS BIGINT) AS y,
      w
    FROM (
      SELECT
        NULLIF(CAST("income" AS DOUBLE PRECISION), CAST('NaN' AS DOUBLE PRECISION)) AS v0,
        CAST("repaid" AS TEXT) COLLATE "C" AS d,
        CAST(1 AS BIGINT) AS w
      FROM loans AS t
    ) AS t
  ) AS t
  CROSS JOIN (
    SELECT
      CAST(c AS BIGINT) AS c
    FROM (VALUES
      (0)) AS t(c)
  ) AS m
) AS t
WHERE
  NOT k IS NULL
GROUP BY
  1,
  2,
  3;

SELECT
  c,
  k
FROM (
  SELECT
    m.c,
    CASE m.c WHEN 1 THEN v1 WHEN 2 THEN v2 END AS k
  FROM (
    SELECT
      v1,
      v2
    FROM (
      SELECT
        CAST("owner" AS TEXT) COLLATE "C" AS v1,
        CAST("purpose" AS TEXT) COLLATE "C" AS v2
      FROM loans AS t
    ) AS t
  ) AS t
  CROSS JOIN (
    SELECT
      CAST(c AS BIGINT) AS c
    FROM (VALUES
      (1),
      (2)) AS t(c)
  ) AS m
) AS t
WHERE
  NOT k IS NULL
GROUP BY
  1,
  2;

-- Drawing a sample

CREATE TEMPORARY TABLE roughsql_run_1 AS
SELECT
  v0,
  v1,
  v2,
  y,
  CAST(FLOOR((
    passed * rate
  ) + start) - FLOOR((
    (
      passed - w
    ) * rate
  ) + start) AS BIGINT) AS w
FROM (
  SELECT
    *,
    CAST(SUM(w) OVER (PARTITION BY bucket ORDER BY v0, v1, v2) AS BIGINT) AS passed
  FROM (
    SELECT
      t.bucket,
      v0,
      v1,
      v2,
      y,
      rate,
      start,
      CAST(SUM(w) AS BIGINT) AS w
    FROM (
      SELECT
        v0,
        v1,
        v2,
        y,
        w,
        (
          (
            (
              (
                CAST(CASE
                  WHEN v0 BETWEEN CAST('20.0' AS DOUBLE PRECISION) AND CAST('99.9' AS DOUBLE PRECISION)
                  THEN FLOOR(
                    (
                      CAST(v0 AS DOUBLE PRECISION) - CAST('20.0' AS DOUBLE PRECISION)
                    ) * CAST('13123.60450563204' AS DOUBLE PRECISION)
                  )
                  ELSE 1048577
                END AS BIGINT) * 1813382117
              ) + (
                (
                  v2 * 1627694685
                ) + (
                  v1 * 903170592
                )
              )
            ) % 2147483647 % 1001
          ) * 2
        ) + y AS bucket
      FROM (
        SELECT
          v0 AS v0,
          c1 AS v1,
          c2 AS v2,
          y,
          w
        FROM (
          SELECT
            CAST(CASE v1 WHEN 'false' THEN 0 ELSE 1 END AS BIGINT) AS c1,
            CAST(CASE v2 WHEN 'car' THEN 0 WHEN 'home' THEN 1 ELSE 2 END AS BIGINT) AS c2,
            y,
            w,
            v0
          FROM (
            SELECT
              v1,
              v2,
              CAST(CASE d WHEN 'n' THEN 0 ELSE 1 END AS BIGINT) AS y,
              w,
              v0
            FROM (
              SELECT
                CAST("owner" AS TEXT) COLLATE "C" AS v1,
                CAST("purpose" AS TEXT) COLLATE "C" AS v2,
                CAST("repaid" AS TEXT) COLLATE "C" AS d,
                CAST(1 AS BIGINT) AS w,
                NULLIF(CAST("income" AS DOUBLE PRECISION), CAST('NaN' AS DOUBLE PRECISION)) AS v0
              FROM loans AS t
            ) AS t
          ) AS t
        ) AS t
      ) AS t
    ) AS t
    JOIN (
      SELECT
        bucket,
        rate,
        start
      FROM (
        SELECT
          bucket,
          w,
          rate,
          CAST((
            (
              (
                (
                  (
                    (
                      bucket % 2147483647
                    ) * 682380143
                  ) + 1755256513
                ) % 2147483647
              ) * (
                bucket % 2147483647
              )
            ) + 421652597
          ) % 2147483647 AS DOUBLE PRECISION) * CAST('4.656612875245797e-10' AS DOUBLE PRECISION) AS start
        FROM (
          SELECT
            bucket,
            CAST(SUM(w) AS BIGINT) AS w
          FROM (
            SELECT
              v0,
              v1,
              v2,
              y,
              w,
              (
                (
                  (
                    (
                      CAST(CASE
                        WHEN v0 BETWEEN CAST('20.0' AS DOUBLE PRECISION) AND CAST('99.9' AS DOUBLE PRECISION)
                        THEN FLOOR(
                          (
                            CAST(v0 AS DOUBLE PRECISION) - CAST('20.0' AS DOUBLE PRECISION)
                          ) * CAST('13123.60450563204' AS DOUBLE PRECISION)
                        )
                        ELSE 1048577
                      END AS BIGINT) * 1813382117
                    ) + (
                      (
                        v2 * 1627694685
                      ) + (
                        v1 * 903170592
                      )
                    )
                  ) % 2147483647 % 1001
                ) * 2
              ) + y AS bucket
            FROM (
              SELECT
                v0 AS v0,
                c1 AS v1,
                c2 AS v2,
                y,
                w
              FROM (
                SELECT
                  CAST(CASE v1 WHEN 'false' THEN 0 ELSE 1 END AS BIGINT) AS c1,
                  CAST(CASE v2 WHEN 'car' THEN 0 WHEN 'home' THEN 1 ELSE 2 END AS BIGINT) AS c2,
                  y,
                  w,
                  v0
                FROM (
                  SELECT
                    v1,
                    v2,
                    CAST(CASE d WHEN 'n' THEN 0 ELSE 1 END AS BIGINT) AS y,
                    w,
                    v0
                  FROM (
                    SELECT
                      CAST("owner" AS TEXT) COLLATE "C" AS v1,
                      CAST("purpose" AS TEXT) COLLATE "C" AS v2,
                      CAST("repaid" AS TEXT) COLLATE "C" AS d,
                      CAST(1 AS BIGINT) AS w,
                      NULLIF(CAST("income" AS DOUBLE PRECISION), CAST('NaN' AS DOUBLE PRECISION)) AS v0
                    FROM loans AS t
                  ) AS t
                ) AS t
              ) AS t
            ) AS t
          ) AS t
          GROUP BY
            1
        ) AS t
        JOIN (
          SELECT
            CAST(label AS BIGINT) AS label,
            CAST(rate AS DOUBLE PRECISION) AS rate
          FROM (VALUES
            (0, CAST('0.3' AS DOUBLE PRECISION)),
            (1, CAST('0.3' AS DOUBLE PRECISION))) AS t(label, rate)
        ) AS r
          ON (
            bucket % 2
          ) = label
      ) AS t
      WHERE
        FLOOR((
          w * rate
        ) + start) > 0
    ) AS p
      ON t.bucket = p.bucket
    GROUP BY
      1,
      2,
      3,
      4,
      5,
      6,
      7
  ) AS t
) AS t
WHERE
  (
    FLOOR((
      passed * rate
    ) + start) - FLOOR((
      (
        passed - w
      ) * rate
    ) + start)
  ) > 0;

SELECT
  y,
  CAST(SUM(w) AS BIGINT),
  SUM(x)
FROM (
  SELECT
    y AS y,
    w,
    0 AS x
  FROM roughsql_run_1 AS t
) AS t
GROUP BY
  1;

CREATE TEMPORARY TABLE roughsql_run_2 AS
SELECT
  k0,
  y,
  CAST(SUM(w) AS BIGINT) AS w
FROM (
  SELECT
    CAST(c0 + (
      (
        c1 * 2
      ) + (
        c2 * 4
      )
    ) AS BIGINT) AS k0,
    y,
    w
  FROM (
    SELECT
      CAST(CASE WHEN v0 <= CAST('49.95' AS DOUBLE PRECISION) THEN 0 ELSE 1 END AS BIGINT) AS c0,
      CAST(v1 AS BIGINT) AS c1,
      CAST(v2 AS BIGINT) AS c2,
      y,
      w
    FROM roughsql_run_1 AS t
  ) AS t
) AS t
GROUP BY
  1,
  2;

SELECT
  s,
  CAST(SUM(n) AS BIGINT),
  COUNT(*),
  CAST(SUM(cells) AS BIGINT),
  CAST(SUM(CASE WHEN votes = n THEN n ELSE 0 END) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  SUM(entropy)
FROM (
  SELECT
    s,
    g0,
    CAST(SUM(t.n) AS BIGINT) AS n,
    MAX(t.n) AS votes,
    (
      CAST(SUM(t.n) AS DOUBLE PRECISION) * LN(CAST(SUM(t.n) AS DOUBLE PRECISION))
    ) - SUM(CAST(t.n AS DOUBLE PRECISION) * LN(CAST(t.n AS DOUBLE PRECISION))) AS entropy,
    COUNT(*) AS cells
  FROM (
    SELECT
      s,
      k0 & m0 AS g0,
      y,
      CAST(SUM(w) AS BIGINT) AS n
    FROM roughsql_run_2 AS t
    CROSS JOIN (
      SELECT
        CAST(s AS BIGINT) AS s,
        CAST(m0 AS BIGINT) AS m0
      FROM (VALUES
        (0, 0),
        (1, 15)) AS t(s, m0)
    ) AS m
    GROUP BY
      1,
      2,
      3
  ) AS t
  GROUP BY
    1,
    2
) AS t
GROUP BY
  1;

-- Choosing column 1, on 57 boundary rows

WITH mixed AS (
  SELECT
    *,
    ROW_NUMBER() OVER () AS granule
  FROM (
    SELECT
      g0,
      CAST(SUM(t.n) AS BIGINT) AS n,
      MAX(t.n) AS votes,
      (
        CAST(SUM(t.n) AS DOUBLE PRECISION) * LN(CAST(SUM(t.n) AS DOUBLE PRECISION))
      ) - SUM(CAST(t.n AS DOUBLE PRECISION) * LN(CAST(t.n AS DOUBLE PRECISION))) AS entropy,
      BIT_OR(some0) - BIT_AND(every0) AS varying0
    FROM (
      SELECT
        CAST(0 AS BIGINT) AS g0,
        y,
        CAST(SUM(w) AS BIGINT) AS n,
        BIT_OR(k0) AS some0,
        BIT_AND(k0) AS every0
      FROM roughsql_run_2 AS t
      GROUP BY
        1,
        2
    ) AS t
    GROUP BY
      1
    HAVING
      COUNT(*) > 1
  ) AS t
)
SELECT
  run,
  candidate,
  CAST(SUM(sign) AS BIGINT),
  CAST(SUM(positive) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  -SUM(entropy)
FROM (
  SELECT
    0 AS run,
    candidate,
    1 AS sign,
    CASE WHEN votes = n THEN n ELSE 0 END AS positive,
    votes,
    entropy
  FROM (
    SELECT
      granule,
      candidate,
      code,
      CAST(SUM(t.n) AS BIGINT) AS n,
      MAX(t.n) AS votes,
      (
        CAST(SUM(t.n) AS DOUBLE PRECISION) * LN(CAST(SUM(t.n) AS DOUBLE PRECISION))
      ) - SUM(CAST(t.n AS DOUBLE PRECISION) * LN(CAST(t.n AS DOUBLE PRECISION))) AS entropy
    FROM (
      SELECT
        granule,
        candidate,
        codes & mask AS code,
        y,
        CAST(SUM(w) AS BIGINT) AS n
      FROM (
        SELECT
          granule,
          chunk,
          codes,
          y,
          w,
          varying0 AS varying_bits
        FROM (
          SELECT
            CAST(0 AS BIGINT) AS g0,
            chunk,
            word,
            k0 & chunk_mask AS codes,
            y,
            w
          FROM roughsql_run_2 AS t
          CROSS JOIN (
            SELECT
              CAST(chunk AS BIGINT) AS chunk,
              CAST(word AS BIGINT) AS word,
              CAST(chunk_mask AS BIGINT) AS chunk_mask
            FROM (VALUES
              (0, 0, 15)) AS t(chunk, word, chunk_mask)
          ) AS c
        ) AS t
        JOIN mixed AS m
          ON t.g0 = m.g0
      ) AS t
      JOIN (
        SELECT
          CAST(in_chunk AS BIGINT) AS in_chunk,
          CAST(candidate AS BIGINT) AS candidate,
          CAST(mask AS BIGINT) AS mask
        FROM (VALUES
          (0, 0, 1),
          (0, 1, 2),
          (0, 2, 12)) AS t(in_chunk, candidate, mask)
      ) AS a
        ON (
          chunk = in_chunk
        ) AND (
          (
            varying_bits & mask
          ) <> 0
        )
      GROUP BY
        1,
        2,
        3,
        4
    ) AS t
    GROUP BY
      1,
      2,
      3
  ) AS t
  UNION ALL
  SELECT
    0 AS run,
    candidate,
    (
      -1
    ),
    CAST(0 AS BIGINT),
    -votes,
    -entropy
  FROM (
    SELECT
      granule,
      chunk,
      votes,
      entropy,
      varying0 AS varying_bits
    FROM mixed AS t
    CROSS JOIN (
      SELECT
        CAST(chunk AS BIGINT) AS chunk,
        CAST(word AS BIGINT) AS word,
        CAST(chunk_mask AS BIGINT) AS chunk_mask
      FROM (VALUES
        (0, 0, 15)) AS t(chunk, word, chunk_mask)
    ) AS c
  ) AS t
  JOIN (
    SELECT
      CAST(in_chunk AS BIGINT) AS in_chunk,
      CAST(candidate AS BIGINT) AS candidate,
      CAST(mask AS BIGINT) AS mask
    FROM (VALUES
      (0, 0, 1),
      (0, 1, 2),
      (0, 2, 12)) AS t(in_chunk, candidate, mask)
  ) AS a
    ON (
      chunk = in_chunk
    ) AND (
      (
        varying_bits & mask
      ) <> 0
    )
) AS t
GROUP BY
  1,
  2;

-- Choosing column 2, on 21 boundary rows

WITH mixed AS (
  SELECT
    *,
    ROW_NUMBER() OVER () AS granule
  FROM (
    SELECT
      g0,
      CAST(SUM(t.n) AS BIGINT) AS n,
      MAX(t.n) AS votes,
      (
        CAST(SUM(t.n) AS DOUBLE PRECISION) * LN(CAST(SUM(t.n) AS DOUBLE PRECISION))
      ) - SUM(CAST(t.n AS DOUBLE PRECISION) * LN(CAST(t.n AS DOUBLE PRECISION))) AS entropy,
      BIT_OR(some0) - BIT_AND(every0) AS varying0
    FROM (
      SELECT
        t.k0 & 1 AS g0,
        y,
        CAST(SUM(w) AS BIGINT) AS n,
        BIT_OR(k0) AS some0,
        BIT_AND(k0) AS every0
      FROM roughsql_run_2 AS t
      GROUP BY
        1,
        2
    ) AS t
    GROUP BY
      1
    HAVING
      COUNT(*) > 1
  ) AS t
)
SELECT
  run,
  candidate,
  CAST(SUM(sign) AS BIGINT),
  CAST(SUM(positive) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  -SUM(entropy)
FROM (
  SELECT
    0 AS run,
    candidate,
    1 AS sign,
    CASE WHEN votes = n THEN n ELSE 0 END AS positive,
    votes,
    entropy
  FROM (
    SELECT
      granule,
      candidate,
      code,
      CAST(SUM(t.n) AS BIGINT) AS n,
      MAX(t.n) AS votes,
      (
        CAST(SUM(t.n) AS DOUBLE PRECISION) * LN(CAST(SUM(t.n) AS DOUBLE PRECISION))
      ) - SUM(CAST(t.n AS DOUBLE PRECISION) * LN(CAST(t.n AS DOUBLE PRECISION))) AS entropy
    FROM (
      SELECT
        granule,
        candidate,
        codes & mask AS code,
        y,
        CAST(SUM(w) AS BIGINT) AS n
      FROM (
        SELECT
          granule,
          chunk,
          codes,
          y,
          w,
          varying0 AS varying_bits
        FROM (
          SELECT
            t.k0 & 1 AS g0,
            chunk,
            word,
            k0 & chunk_mask AS codes,
            y,
            w
          FROM roughsql_run_2 AS t
          CROSS JOIN (
            SELECT
              CAST(chunk AS BIGINT) AS chunk,
              CAST(word AS BIGINT) AS word,
              CAST(chunk_mask AS BIGINT) AS chunk_mask
            FROM (VALUES
              (0, 0, 15)) AS t(chunk, word, chunk_mask)
          ) AS c
        ) AS t
        JOIN mixed AS m
          ON t.g0 = m.g0
      ) AS t
      JOIN (
        SELECT
          CAST(in_chunk AS BIGINT) AS in_chunk,
          CAST(candidate AS BIGINT) AS candidate,
          CAST(mask AS BIGINT) AS mask
        FROM (VALUES
          (0, 0, 1),
          (0, 1, 2),
          (0, 2, 12)) AS t(in_chunk, candidate, mask)
      ) AS a
        ON (
          chunk = in_chunk
        ) AND (
          (
            varying_bits & mask
          ) <> 0
        )
      GROUP BY
        1,
        2,
        3,
        4
    ) AS t
    GROUP BY
      1,
      2,
      3
  ) AS t
  UNION ALL
  SELECT
    0 AS run,
    candidate,
    (
      -1
    ),
    CAST(0 AS BIGINT),
    -votes,
    -entropy
  FROM (
    SELECT
      granule,
      chunk,
      votes,
      entropy,
      varying0 AS varying_bits
    FROM mixed AS t
    CROSS JOIN (
      SELECT
        CAST(chunk AS BIGINT) AS chunk,
        CAST(word AS BIGINT) AS word,
        CAST(chunk_mask AS BIGINT) AS chunk_mask
      FROM (VALUES
        (0, 0, 15)) AS t(chunk, word, chunk_mask)
    ) AS c
  ) AS t
  JOIN (
    SELECT
      CAST(in_chunk AS BIGINT) AS in_chunk,
      CAST(candidate AS BIGINT) AS candidate,
      CAST(mask AS BIGINT) AS mask
    FROM (VALUES
      (0, 0, 1),
      (0, 1, 2),
      (0, 2, 12)) AS t(in_chunk, candidate, mask)
  ) AS a
    ON (
      chunk = in_chunk
    ) AND (
      (
        varying_bits & mask
      ) <> 0
    )
) AS t
GROUP BY
  1,
  2;

-- Choosing column 3, on 21 boundary rows

WITH mixed AS (
  SELECT
    *,
    ROW_NUMBER() OVER () AS granule
  FROM (
    SELECT
      g0,
      CAST(SUM(t.n) AS BIGINT) AS n,
      MAX(t.n) AS votes,
      (
        CAST(SUM(t.n) AS DOUBLE PRECISION) * LN(CAST(SUM(t.n) AS DOUBLE PRECISION))
      ) - SUM(CAST(t.n AS DOUBLE PRECISION) * LN(CAST(t.n AS DOUBLE PRECISION))) AS entropy,
      BIT_OR(some0) - BIT_AND(every0) AS varying0
    FROM (
      SELECT
        t.k0 & 3 AS g0,
        y,
        CAST(SUM(w) AS BIGINT) AS n,
        BIT_OR(k0) AS some0,
        BIT_AND(k0) AS every0
      FROM roughsql_run_2 AS t
      GROUP BY
        1,
        2
    ) AS t
    GROUP BY
      1
    HAVING
      COUNT(*) > 1
  ) AS t
)
SELECT
  run,
  candidate,
  CAST(SUM(sign) AS BIGINT),
  CAST(SUM(positive) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  -SUM(entropy)
FROM (
  SELECT
    0 AS run,
    candidate,
    1 AS sign,
    CASE WHEN votes = n THEN n ELSE 0 END AS positive,
    votes,
    entropy
  FROM (
    SELECT
      granule,
      candidate,
      code,
      CAST(SUM(t.n) AS BIGINT) AS n,
      MAX(t.n) AS votes,
      (
        CAST(SUM(t.n) AS DOUBLE PRECISION) * LN(CAST(SUM(t.n) AS DOUBLE PRECISION))
      ) - SUM(CAST(t.n AS DOUBLE PRECISION) * LN(CAST(t.n AS DOUBLE PRECISION))) AS entropy
    FROM (
      SELECT
        granule,
        candidate,
        codes & mask AS code,
        y,
        CAST(SUM(w) AS BIGINT) AS n
      FROM (
        SELECT
          granule,
          chunk,
          codes,
          y,
          w,
          varying0 AS varying_bits
        FROM (
          SELECT
            t.k0 & 3 AS g0,
            chunk,
            word,
            k0 & chunk_mask AS codes,
            y,
            w
          FROM roughsql_run_2 AS t
          CROSS JOIN (
            SELECT
              CAST(chunk AS BIGINT) AS chunk,
              CAST(word AS BIGINT) AS word,
              CAST(chunk_mask AS BIGINT) AS chunk_mask
            FROM (VALUES
              (0, 0, 14)) AS t(chunk, word, chunk_mask)
          ) AS c
        ) AS t
        JOIN mixed AS m
          ON t.g0 = m.g0
      ) AS t
      JOIN (
        SELECT
          CAST(in_chunk AS BIGINT) AS in_chunk,
          CAST(candidate AS BIGINT) AS candidate,
          CAST(mask AS BIGINT) AS mask
        FROM (VALUES
          (0, 1, 2),
          (0, 2, 12)) AS t(in_chunk, candidate, mask)
      ) AS a
        ON (
          chunk = in_chunk
        ) AND (
          (
            varying_bits & mask
          ) <> 0
        )
      GROUP BY
        1,
        2,
        3,
        4
    ) AS t
    GROUP BY
      1,
      2,
      3
  ) AS t
  UNION ALL
  SELECT
    0 AS run,
    candidate,
    (
      -1
    ),
    CAST(0 AS BIGINT),
    -votes,
    -entropy
  FROM (
    SELECT
      granule,
      chunk,
      votes,
      entropy,
      varying0 AS varying_bits
    FROM mixed AS t
    CROSS JOIN (
      SELECT
        CAST(chunk AS BIGINT) AS chunk,
        CAST(word AS BIGINT) AS word,
        CAST(chunk_mask AS BIGINT) AS chunk_mask
      FROM (VALUES
        (0, 0, 14)) AS t(chunk, word, chunk_mask)
    ) AS c
  ) AS t
  JOIN (
    SELECT
      CAST(in_chunk AS BIGINT) AS in_chunk,
      CAST(candidate AS BIGINT) AS candidate,
      CAST(mask AS BIGINT) AS mask
    FROM (VALUES
      (0, 1, 2),
      (0, 2, 12)) AS t(in_chunk, candidate, mask)
  ) AS a
    ON (
      chunk = in_chunk
    ) AND (
      (
        varying_bits & mask
      ) <> 0
    )
) AS t
GROUP BY
  1,
  2;

-- Choosing column 4, on 6 boundary rows

-- Checking 3 columns on all 200 rows

CREATE TEMPORARY TABLE roughsql_run_3 AS
SELECT
  k0,
  y,
  CAST(SUM(w) AS BIGINT) AS w
FROM (
  SELECT
    CAST(c0 + (
      (
        c1 * 2
      ) + (
        c2 * 4
      )
    ) AS BIGINT) AS k0,
    y,
    w
  FROM (
    SELECT
      CAST(CASE WHEN v0 <= CAST('49.95' AS DOUBLE PRECISION) THEN 0 ELSE 1 END AS BIGINT) AS c0,
      CAST(CASE v1 WHEN 'false' THEN 0 ELSE 1 END AS BIGINT) AS c1,
      CAST(CASE v2 WHEN 'car' THEN 0 WHEN 'home' THEN 1 ELSE 2 END AS BIGINT) AS c2,
      y,
      w
    FROM (
      SELECT
        v0,
        v1,
        v2,
        CAST(CASE d WHEN 'n' THEN 0 ELSE 1 END AS BIGINT) AS y,
        w
      FROM (
        SELECT
          NULLIF(CAST("income" AS DOUBLE PRECISION), CAST('NaN' AS DOUBLE PRECISION)) AS v0,
          CAST("owner" AS TEXT) COLLATE "C" AS v1,
          CAST("purpose" AS TEXT) COLLATE "C" AS v2,
          CAST("repaid" AS TEXT) COLLATE "C" AS d,
          CAST(1 AS BIGINT) AS w
        FROM loans AS t
      ) AS t
    ) AS t
  ) AS t
) AS t
GROUP BY
  1,
  2;

CREATE TEMPORARY TABLE roughsql_run_4 AS
SELECT
  t.k0 & 15 AS g0
FROM roughsql_run_3 AS t
GROUP BY
  1
HAVING
  MIN(y) <> MAX(y);

CREATE TEMPORARY TABLE roughsql_run_5 AS
SELECT
  k0,
  y,
  CAST(SUM(w) AS BIGINT) AS w
FROM (
  SELECT
    t.*
  FROM (
    SELECT
      CAST(c0 + (
        (
          c1 * 2
        ) + (
          c2 * 4
        )
      ) AS BIGINT) AS k0,
      y,
      w
    FROM (
      SELECT
        CAST(CASE WHEN v0 <= CAST('49.95' AS DOUBLE PRECISION) THEN 0 ELSE 1 END AS BIGINT) AS c0,
        CAST(CASE v1 WHEN 'false' THEN 0 ELSE 1 END AS BIGINT) AS c1,
        CAST(CASE v2 WHEN 'car' THEN 0 WHEN 'home' THEN 1 ELSE 2 END AS BIGINT) AS c2,
        y,
        w
      FROM (
        SELECT
          v0,
          v1,
          v2,
          CAST(CASE d WHEN 'n' THEN 0 ELSE 1 END AS BIGINT) AS y,
          w
        FROM (
          SELECT
            NULLIF(CAST("income" AS DOUBLE PRECISION), CAST('NaN' AS DOUBLE PRECISION)) AS v0,
            CAST("owner" AS TEXT) COLLATE "C" AS v1,
            CAST("purpose" AS TEXT) COLLATE "C" AS v2,
            CAST("repaid" AS TEXT) COLLATE "C" AS d,
            CAST(1 AS BIGINT) AS w
          FROM loans AS t
        ) AS t
      ) AS t
    ) AS t
  ) AS t
  JOIN roughsql_run_4 AS m
    ON (
      t.k0 & 15
    ) = m.g0
) AS t
GROUP BY
  1,
  2;

SELECT
  s,
  CAST(SUM(n) AS BIGINT),
  COUNT(*),
  CAST(SUM(cells) AS BIGINT),
  CAST(SUM(CASE WHEN votes = n THEN n ELSE 0 END) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  SUM(entropy)
FROM (
  SELECT
    s,
    g0,
    CAST(SUM(t.n) AS BIGINT) AS n,
    MAX(t.n) AS votes,
    (
      CAST(SUM(t.n) AS DOUBLE PRECISION) * LN(CAST(SUM(t.n) AS DOUBLE PRECISION))
    ) - SUM(CAST(t.n AS DOUBLE PRECISION) * LN(CAST(t.n AS DOUBLE PRECISION))) AS entropy,
    COUNT(*) AS cells
  FROM (
    SELECT
      s,
      k0 & m0 AS g0,
      y,
      CAST(SUM(w) AS BIGINT) AS n
    FROM roughsql_run_5 AS t
    CROSS JOIN (
      SELECT
        CAST(s AS BIGINT) AS s,
        CAST(m0 AS BIGINT) AS m0
      FROM (VALUES
        (0, 15),
        (1, 15)) AS t(s, m0)
    ) AS m
    GROUP BY
      1,
      2,
      3
  ) AS t
  GROUP BY
    1,
    2
) AS t
GROUP BY
  1;

-- Choosing column 4, on 62 boundary rows

-- Removing redundant columns

SELECT
  s,
  CAST(SUM(n) AS BIGINT),
  COUNT(*),
  CAST(SUM(cells) AS BIGINT),
  CAST(SUM(CASE WHEN votes = n THEN n ELSE 0 END) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  SUM(entropy)
FROM (
  SELECT
    s,
    g0,
    CAST(SUM(t.n) AS BIGINT) AS n,
    MAX(t.n) AS votes,
    (
      CAST(SUM(t.n) AS DOUBLE PRECISION) * LN(CAST(SUM(t.n) AS DOUBLE PRECISION))
    ) - SUM(CAST(t.n AS DOUBLE PRECISION) * LN(CAST(t.n AS DOUBLE PRECISION))) AS entropy,
    COUNT(*) AS cells
  FROM (
    SELECT
      s,
      k0 & m0 AS g0,
      y,
      CAST(SUM(w) AS BIGINT) AS n
    FROM roughsql_run_3 AS t
    CROSS JOIN (
      SELECT
        CAST(s AS BIGINT) AS s,
        CAST(m0 AS BIGINT) AS m0
      FROM (VALUES
        (0, 3),
        (1, 13),
        (2, 14)) AS t(s, m0)
    ) AS m
    GROUP BY
      1,
      2,
      3
  ) AS t
  GROUP BY
    1,
    2
) AS t
GROUP BY
  1;

SELECT
  s,
  CAST(SUM(n) AS BIGINT),
  COUNT(*),
  CAST(SUM(cells) AS BIGINT),
  CAST(SUM(CASE WHEN votes = n THEN n ELSE 0 END) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  SUM(entropy)
FROM (
  SELECT
    s,
    g0,
    CAST(SUM(t.n) AS BIGINT) AS n,
    MAX(t.n) AS votes,
    (
      CAST(SUM(t.n) AS DOUBLE PRECISION) * LN(CAST(SUM(t.n) AS DOUBLE PRECISION))
    ) - SUM(CAST(t.n AS DOUBLE PRECISION) * LN(CAST(t.n AS DOUBLE PRECISION))) AS entropy,
    COUNT(*) AS cells
  FROM (
    SELECT
      s,
      k0 & m0 AS g0,
      y,
      CAST(SUM(w) AS BIGINT) AS n
    FROM roughsql_run_3 AS t
    CROSS JOIN (
      SELECT
        CAST(s AS BIGINT) AS s,
        CAST(m0 AS BIGINT) AS m0
      FROM (VALUES
        (0, 1),
        (1, 3),
        (2, 15)) AS t(s, m0)
    ) AS m
    GROUP BY
      1,
      2,
      3
  ) AS t
  GROUP BY
    1,
    2
) AS t
GROUP BY
  1;
