WITH RECURSIVE
extension_member AS (SELECT classid, objid FROM pg_depend WHERE deptype = 'e'),
note AS (SELECT classoid, objoid, objsubid, description FROM pg_description WHERE objoid >= 16384),
-- A violation in a partition names the partition's own constraint or index, which has no comment.
index_note AS (
    SELECT i.indexrelid, coalesce(on_constraint.description, on_index.description) AS description
    FROM pg_index i
    LEFT JOIN pg_constraint k ON k.conindid = i.indexrelid AND k.contype IN ('p', 'u', 'x')
    LEFT JOIN note on_constraint ON (on_constraint.classoid, on_constraint.objoid) = ('pg_constraint'::regclass, k.oid)
    LEFT JOIN note on_index ON (on_index.classoid, on_index.objoid) = ('pg_class'::regclass, i.indexrelid)
    WHERE (i.indisunique OR i.indisexclusion) AND coalesce(on_constraint.description, on_index.description) IS NOT NULL
    UNION
    SELECT inhrelid, description FROM index_note JOIN pg_inherits ON inhparent = indexrelid
),
constraint_note AS (
    SELECT k.connamespace, k.conrelid, k.contypid, k.conname, description
    FROM pg_constraint k JOIN note ON (classoid, objoid) = ('pg_constraint'::regclass, k.oid)
    WHERE k.contype IN ('c', 'f', 't')
    UNION
    SELECT child.relnamespace, child.oid, contypid, conname, description
    FROM constraint_note JOIN pg_inherits ON inhparent = conrelid JOIN pg_class child ON child.oid = inhrelid
),
sentence AS (
    SELECT nspname, coalesce(c.relname, t.typname) AS owner, conname AS name, description
    FROM constraint_note JOIN pg_namespace n ON n.oid = connamespace
    LEFT JOIN pg_class c ON c.oid = conrelid LEFT JOIN pg_type t ON t.oid = contypid
    UNION
    SELECT nspname, t.relname, c.relname, description
    FROM index_note JOIN pg_index USING (indexrelid) JOIN pg_class c ON c.oid = indexrelid
    JOIN pg_class t ON t.oid = indrelid JOIN pg_namespace n ON n.oid = t.relnamespace
),
columns AS (
    SELECT attrelid, json_agg(json_build_object(
        'Number', attnum, 'Name', attname, 'Type', atttypid::int8, 'Modifier', atttypmod, 'Comment', description,
        -- From version 18, NOT NULL may be NOT VALID.
        'NotNull', attnotnull AND NOT EXISTS (
            SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'n' AND conkey = ARRAY[attnum] AND NOT convalidated),
        'InPrimary', EXISTS (SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'p' AND attnum = ANY (conkey)),
        'Identity', attidentity <> '', 'Default', adbin::text) ORDER BY attnum) AS list
    FROM pg_attribute
    LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    LEFT JOIN note ON (classoid, objoid, objsubid) = ('pg_class'::regclass, attrelid, attnum)
    WHERE attnum > 0 AND NOT attisdropped
    GROUP BY attrelid
)
SELECT json_build_object(
    'Schemas', (SELECT json_agg(nspname ORDER BY nspname) FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'),
    'Constraints', (
        SELECT json_agg(json_build_object('Schema', nspname, 'Table', owner, 'Name', name, 'Sentence', description)
            ORDER BY nspname, owner, name, description COLLATE "C")
        FROM sentence),
    'Types', (
        SELECT json_object_agg(t.oid, json_build_object(
            'Schema', nspname, 'Name', typname, 'Kind', typtype, 'Delimiter', typdelim, 'Comment', description,
            'Extension', ('pg_type'::regclass::oid, t.oid) IN (TABLE extension_member),
            'Base', typbasetype::int8, 'Modifier', typtypmod, 'Relation', typrelid::int8, 'HasDefault', typdefaultbin IS NOT NULL,
            'Element', CASE WHEN typinput = 'array_in'::regproc THEN typelem::int8 END,
            'Checks', CASE WHEN typtype = 'd' THEN (SELECT json_agg(conbin::text) FROM pg_constraint WHERE contypid = t.oid AND contype = 'c') END,
            'Labels', (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid)))
        FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace
        LEFT JOIN note ON (classoid, objoid) = ('pg_type'::regclass, t.oid)),
    'Relations', (
        SELECT json_object_agg(c.oid, json_build_object(
            'Schema', nspname, 'Name', relname, 'Kind', relkind, 'Columns', columns.list, 'RowSecurity', relrowsecurity,
            'Extension', ('pg_class'::regclass::oid, c.oid) IN (TABLE extension_member),
            'SecurityInvoker', EXISTS (
                SELECT FROM pg_options_to_table(reloptions) WHERE CASE WHEN option_name = 'security_invoker' THEN option_value::bool END),
            'Inherited', relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
            'Definition', (SELECT ev_action::text FROM pg_rewrite WHERE ev_class = c.oid AND ev_type = '1' AND c.oid >= 16384),
            'HasRules', EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid AND ev_type <> '1'),
            'Policies', (SELECT json_agg(tree::text) FROM pg_policy, unnest(ARRAY[polqual::text, polwithcheck::text]) AS tree
                WHERE polrelid = c.oid AND tree IS NOT NULL),
            'Checks', (SELECT json_agg(tree) FROM (
                SELECT conbin::text AS tree FROM pg_constraint WHERE conrelid = c.oid AND contype = 'c'
                UNION ALL SELECT unnest(ARRAY[indexprs::text, indpred::text]) FROM pg_index WHERE indrelid = c.oid) AS trees WHERE tree IS NOT NULL),
            'Triggers', (SELECT json_agg(json_build_object('Name', tgname, 'Routine', tgfoid::int8, 'Events', tgtype))
                FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal)))
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace LEFT JOIN columns ON attrelid = c.oid
        WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'c', 'S')),
    'Routines', (
        SELECT json_object_agg(p.oid, CASE WHEN nspname = 'pg_catalog' THEN json_build_object(
            'Schema', nspname, 'Name', proname, 'Arguments', oidvectortypes(proargtypes))
        ELSE json_build_object(
            'Schema', nspname, 'Name', proname, 'Language', lanname, 'Arguments', oidvectortypes(proargtypes),
            'Extension', ('pg_proc'::regclass::oid, p.oid) IN (TABLE extension_member),
            'SecurityDefiner', prosecdef, 'Volatile', provolatile = 'v', 'Procedure', prokind = 'p',
            'Source', prosrc, 'Body', prosqlbody::text, 'Returns', prorettype::int8,
            'Inputs', (SELECT json_agg(name ORDER BY n) FROM unnest(proargnames, proargmodes) WITH ORDINALITY AS a(name, mode, n)
                WHERE mode IS NULL OR mode IN ('i', 'b', 'v') OR prokind = 'p'),
            'Outputs', (SELECT json_agg(name ORDER BY n) FROM unnest(proargnames, proargmodes) WITH ORDINALITY AS a(name, mode, n)
                WHERE mode IN ('o', 'b', 't'))) END)
        FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace JOIN pg_language l ON l.oid = prolang))
