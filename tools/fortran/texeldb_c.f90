! The C functions that texeldb.f90 calls. It includes this file; texeldb.h describes them.
interface
    integer(c_int32_t) function c_pack_open(path, pack) &
        bind(c, name="texeldb_pack_open")
        import
        character(kind=c_char), intent(in) :: path(*)
        type(c_ptr), intent(out) :: pack
    end function
    integer(c_int32_t) function c_pack_save(pack, path) &
        bind(c, name="texeldb_pack_save")
        import
        type(c_ptr), value :: pack
        character(kind=c_char), intent(in) :: path(*)
    end function
    integer(c_int32_t) function c_builder_new(table, builder) &
        bind(c, name="texeldb_builder_new")
        import
        character(kind=c_char), intent(in) :: table(*)
        type(c_ptr), intent(out) :: builder
    end function
    integer(c_int32_t) function c_builder_add(builder, name, values, unit) &
        bind(c, name="texeldb_builder_add")
        import
        type(c_ptr), value :: builder, unit
        character(kind=c_char), intent(in) :: name(*)
        type(c_array), intent(in) :: values
    end function
    integer(c_int32_t) function c_builder_axis(builder, name, nodes, unit) &
        bind(c, name="texeldb_builder_axis")
        import
        type(c_ptr), value :: builder, unit
        character(kind=c_char), intent(in) :: name(*)
        type(c_array), intent(in) :: nodes
    end function
    integer(c_int32_t) function c_builder_key(builder, columns, count, duplicates) &
        bind(c, name="texeldb_builder_key")
        import
        type(c_ptr), value :: builder, duplicates
        type(c_ptr), intent(in) :: columns(*)
        integer(c_size_t), value :: count
    end function
    integer(c_int32_t) function c_builder_range(builder, low, high, half_open, overlap) &
        bind(c, name="texeldb_builder_range")
        import
        type(c_ptr), value :: builder, overlap
        character(kind=c_char), intent(in) :: low(*), high(*)
        integer(c_int32_t), value :: half_open
    end function
    integer(c_int32_t) function c_builder_method(builder, method) &
        bind(c, name="texeldb_builder_method")
        import
        type(c_ptr), value :: builder
        character(kind=c_char), intent(in) :: method(*)
    end function
    integer(c_int32_t) function c_builder_edge(builder, axis, edge, period) &
        bind(c, name="texeldb_builder_edge")
        import
        type(c_ptr), value :: builder
        character(kind=c_char), intent(in) :: axis(*), edge(*)
        real(c_double), value :: period
    end function
    integer(c_int32_t) function c_builder_log(builder, name) &
        bind(c, name="texeldb_builder_log")
        import
        type(c_ptr), value :: builder
        character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int32_t) function c_builder_inverse(builder, axis, channel) &
        bind(c, name="texeldb_builder_inverse")
        import
        type(c_ptr), value :: builder
        character(kind=c_char), intent(in) :: axis(*), channel(*)
    end function
    integer(c_int32_t) function c_builder_build(builder, others, pack) &
        bind(c, name="texeldb_builder_build")
        import
        type(c_ptr), value :: builder, others
        type(c_ptr), intent(out) :: pack
    end function
    integer(c_int32_t) function c_database_open(pack, options, database) &
        bind(c, name="texeldb_database_open")
        import
        type(c_ptr), value :: pack
        type(c_options), intent(in) :: options
        type(c_ptr), intent(out) :: database
    end function
    integer(c_int32_t) function c_lookup(database, table, queries, count, options, answers) &
        bind(c, name="texeldb_lookup")
        import
        type(c_ptr), value :: database
        character(kind=c_char), intent(in) :: table(*)
        type(c_array), intent(in) :: queries(*)
        integer(c_size_t), value :: count
        type(c_call_options), intent(in) :: options
        type(c_ptr), intent(out) :: answers
    end function
    integer(c_int32_t) function c_result_column(answers, name, type, column) &
        bind(c, name="texeldb_result_column")
        import
        type(c_ptr), value :: answers
        character(kind=c_char), intent(in) :: name(*)
        integer(c_int32_t), value :: type
        type(c_array), intent(out) :: column
    end function
    integer(c_int32_t) function c_result_text(answers, name, row, text, length) &
        bind(c, name="texeldb_result_text")
        import
        type(c_ptr), value :: answers
        character(kind=c_char), intent(in) :: name(*)
        integer(c_size_t), value :: row
        type(c_ptr), intent(out) :: text
        integer(c_size_t), intent(out) :: length
    end function
    subroutine c_pack_free(handle) bind(c, name="texeldb_pack_free")
        import
        type(c_ptr), value :: handle
    end subroutine
    subroutine c_builder_free(handle) bind(c, name="texeldb_builder_free")
        import
        type(c_ptr), value :: handle
    end subroutine
    subroutine c_database_free(handle) bind(c, name="texeldb_database_free")
        import
        type(c_ptr), value :: handle
    end subroutine
    subroutine c_result_free(handle) bind(c, name="texeldb_result_free")
        import
        type(c_ptr), value :: handle
    end subroutine
    type(c_ptr) function c_last_error() bind(c, name="texeldb_last_error")
        import
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
        import
        type(c_ptr), value :: text
    end function
end interface
