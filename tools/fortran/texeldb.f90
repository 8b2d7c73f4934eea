!> TexelDB for Fortran 2018, over the C API. Compile this file with your program.
!>
!> A call that fails stops the program with a message, unless you pass it `error`. An object is a
!> handle: call `free` once, whatever copies you have made. Trailing blanks never count.
module texeldb
    use, intrinsic :: iso_c_binding
    use, intrinsic :: ieee_arithmetic, only: ieee_quiet_nan, ieee_value
    implicit none(type, external)
    private

    type, public :: texeldb_error
        integer :: status = 0 !< A `texeldb_status`: 0 if the call worked.
        character(:), allocatable :: message
    end type

    type, public :: texeldb_pack
        type(c_ptr) :: handle = c_null_ptr
    contains
        procedure :: open => open_pack, save => save_pack, free => free_pack
    end type

    !> A grid takes its axes first, and then channels with one dimension for each, in that order.
    type, public :: texeldb_builder
        type(c_ptr) :: handle = c_null_ptr
        integer, allocatable, private :: axis_lengths(:)
        logical, private :: has_columns = .false.
    contains
        procedure :: start, axis, key, method, edge, inverse, build
        procedure :: range => set_range, log => set_log, free => free_builder
        procedure, private :: add_reals, add_integers, add_strings
        generic :: add => add_reals, add_integers, add_strings
    end type

    !> Queries are `q(n)`, or `q(n, parameters)` for a table that takes several.
    type, public :: texeldb_database
        type(c_ptr) :: handle = c_null_ptr
    contains
        procedure :: open => open_database, free => free_database
        procedure, private :: look_up_reals, look_up_integers, look_up_strings
        generic :: lookup => look_up_reals, look_up_integers, look_up_strings
    end type

    type, public :: texeldb_answers
        type(c_ptr) :: handle = c_null_ptr
    contains
        procedure :: reals, integers, nulls, text, free => free_answers
    end type

    enum, bind(c)
        enumerator :: any_type, bool_type, int8_type, int16_type, int32_type, int64_type
        enumerator :: uint8_type, uint16_type, uint32_type, uint64_type, float16_type, float32_type
        enumerator :: float64_type, date_type, timestamp_type, string_type, text_type, nanos_type
    end enum
    integer(c_int32_t), parameter :: usage_error = 1, gradient_flag = 16

    type, bind(c) :: c_array
        integer(c_int32_t) :: type = any_type, vector_length = 0
        integer(c_size_t) :: rows = 0
        type(c_ptr) :: values = c_null_ptr, nulls = c_null_ptr, buffers(2) = c_null_ptr
    end type

    ! These two stop at the last field that is used here, which `struct_size` allows.
    type, bind(c) :: c_options
        integer(c_size_t) :: struct_size = 0
        type(c_ptr) :: queue = c_null_ptr, device = c_null_ptr
    end type
    type, bind(c) :: c_call_options
        integer(c_size_t) :: struct_size = 0
        integer(c_int32_t) :: flags = 0
        type(c_ptr) :: columns = c_null_ptr
        integer(c_size_t) :: column_count = 0
        type(c_ptr) :: inverse_axis = c_null_ptr, inverse_channel = c_null_ptr
    end type

    !> Strings as C takes them. The pointers are valid while this is, and only if it is a target.
    type :: c_strings
        character(:, c_char), allocatable :: terminated(:)
        type(c_ptr), allocatable :: pointers(:)
    end type

    include "texeldb_c.f90"

contains

    ! ---- Packs

    subroutine open_pack(self, path, error)
        class(texeldb_pack), intent(inout) :: self
        character(*), intent(in) :: path
        type(texeldb_error), intent(out), optional :: error
        call self%free()
        call check(c_pack_open(to_c(path), self%handle), error)
    end subroutine

    subroutine save_pack(self, path, error)
        class(texeldb_pack), intent(in) :: self
        character(*), intent(in) :: path
        type(texeldb_error), intent(out), optional :: error
        call check(c_pack_save(self%handle, to_c(path)), error)
    end subroutine

    subroutine free_pack(self)
        class(texeldb_pack), intent(inout) :: self
        call c_pack_free(self%handle)
        self%handle = c_null_ptr
    end subroutine

    ! ---- Building tables

    subroutine start(self, table, error)
        class(texeldb_builder), intent(inout) :: self
        character(*), intent(in) :: table
        type(texeldb_error), intent(out), optional :: error
        call self%free()
        self%axis_lengths = [integer ::]
        self%has_columns = .false.
        call check(c_builder_new(to_c(table), self%handle), error)
    end subroutine

    subroutine axis(self, name, nodes, error)
        class(texeldb_builder), intent(inout) :: self
        character(*), intent(in) :: name
        real(c_double), intent(in), contiguous, target :: nodes(:)
        type(texeldb_error), intent(out), optional :: error
        type(c_array) :: array
        if (self%has_columns .or. .not. allocated(self%axis_lengths)) then
            call fail(usage_error, "axes come after start, and before channels", error)
            return
        end if
        array = c_array(float64_type, 0, size(nodes), c_loc(nodes))
        call check(c_builder_axis(self%handle, to_c(name), array, c_null_ptr), error)
        self%axis_lengths = [self%axis_lengths, size(nodes)]
    end subroutine

    subroutine add_reals(self, name, values, error)
        class(texeldb_builder), intent(inout) :: self
        character(*), intent(in) :: name
        real(c_double), intent(in), contiguous, target :: values(..)
        type(texeldb_error), intent(out), optional :: error
        real(c_double), pointer :: flat(:)
        real(c_double), allocatable, target :: ordered(:)
        call c_f_pointer(c_loc(values), flat, [size(values)])
        allocate (ordered(size(flat)))
        ordered(:) = flat(last_index_fastest(shape(values)))
        call add_array(self, name, float64_type, c_loc(ordered), shape(values), error)
    end subroutine

    subroutine add_integers(self, name, values, error)
        class(texeldb_builder), intent(inout) :: self
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in), contiguous, target :: values(:)
        type(texeldb_error), intent(out), optional :: error
        call add_array(self, name, int64_type, c_loc(values), shape(values), error)
    end subroutine

    subroutine add_strings(self, name, values, error)
        class(texeldb_builder), intent(inout) :: self
        character(*), intent(in) :: name, values(:)
        type(texeldb_error), intent(out), optional :: error
        type(c_strings), target :: strings
        call terminate(values, strings)
        call add_array(self, name, text_type, c_loc(strings%pointers), shape(values), error)
    end subroutine

    subroutine add_array(self, name, type, values, lengths, error)
        class(texeldb_builder), intent(inout) :: self
        character(*), intent(in) :: name
        integer(c_int32_t), intent(in) :: type
        type(c_ptr), intent(in) :: values
        integer, intent(in) :: lengths(:)
        type(texeldb_error), intent(out), optional :: error
        ! The library sees only a count, and would take a transposed channel for a right one.
        if (.not. has_shape(self, lengths)) then
            call fail(usage_error, "'"//trim(name)//"' must have one dimension for each axis, "// &
                      "in their order, or just one in a table without axes", error)
            return
        end if
        self%has_columns = .true.
        call check(c_builder_add(self%handle, to_c(name), c_array(type, 0, product(lengths), values), &
                                 c_null_ptr), error)
    end subroutine

    logical function has_shape(self, lengths)
        class(texeldb_builder), intent(in) :: self
        integer, intent(in) :: lengths(:)
        has_shape = size(lengths) == 1
        if (.not. allocated(self%axis_lengths)) return
        if (size(self%axis_lengths) == 0) return
        has_shape = size(lengths) == size(self%axis_lengths)
        if (has_shape) has_shape = all(lengths == self%axis_lengths)
    end function

    !> Where Fortran keeps each element of an array, in the order that C would keep them.
    pure function last_index_fastest(lengths) result(places)
        integer, intent(in) :: lengths(:)
        integer, allocatable :: places(:)
        integer :: dimension, i, j
        places = [1]
        do dimension = 1, size(lengths)
            places = [((places(i) + j*size(places), j=0, lengths(dimension) - 1), i=1, size(places))]
        end do
    end function

    subroutine key(self, columns, error)
        class(texeldb_builder), intent(in) :: self
        character(*), intent(in) :: columns(:)
        type(texeldb_error), intent(out), optional :: error
        type(c_strings), target :: names
        call terminate(columns, names)
        call check(c_builder_key(self%handle, names%pointers, size(columns, kind=c_size_t), &
                                 c_null_ptr), error)
    end subroutine

    subroutine set_range(self, low, high, error)
        class(texeldb_builder), intent(in) :: self
        character(*), intent(in) :: low, high
        type(texeldb_error), intent(out), optional :: error
        call check(c_builder_range(self%handle, to_c(low), to_c(high), 0, c_null_ptr), error)
    end subroutine

    subroutine method(self, name, error)
        class(texeldb_builder), intent(in) :: self
        character(*), intent(in) :: name
        type(texeldb_error), intent(out), optional :: error
        call check(c_builder_method(self%handle, to_c(name)), error)
    end subroutine

    subroutine edge(self, axis, rule, period, error)
        class(texeldb_builder), intent(in) :: self
        character(*), intent(in) :: axis, rule
        real(c_double), intent(in), optional :: period
        type(texeldb_error), intent(out), optional :: error
        real(c_double) :: length
        length = 0
        if (present(period)) length = period
        call check(c_builder_edge(self%handle, to_c(axis), to_c(rule), length), error)
    end subroutine

    subroutine set_log(self, name, error)
        class(texeldb_builder), intent(in) :: self
        character(*), intent(in) :: name
        type(texeldb_error), intent(out), optional :: error
        call check(c_builder_log(self%handle, to_c(name)), error)
    end subroutine

    subroutine inverse(self, axis, channel, error)
        class(texeldb_builder), intent(in) :: self
        character(*), intent(in) :: axis, channel
        type(texeldb_error), intent(out), optional :: error
        call check(c_builder_inverse(self%handle, to_c(axis), to_c(channel)), error)
    end subroutine

    !> Adds the table to the pack, which may have none yet. After an error the pack is as it was.
    subroutine build(self, pack, error)
        class(texeldb_builder), intent(in) :: self
        type(texeldb_pack), intent(inout) :: pack
        type(texeldb_error), intent(out), optional :: error
        type(c_ptr) :: built
        call check(c_builder_build(self%handle, pack%handle, built), error)
        if (.not. c_associated(built)) return
        call pack%free()
        pack%handle = built
    end subroutine

    subroutine free_builder(self)
        class(texeldb_builder), intent(inout) :: self
        call c_builder_free(self%handle)
        self%handle = c_null_ptr
    end subroutine

    ! ---- Looking up

    subroutine open_database(self, pack, device, error)
        class(texeldb_database), intent(inout) :: self
        type(texeldb_pack), intent(in) :: pack
        character(*), intent(in), optional :: device
        type(texeldb_error), intent(out), optional :: error
        character(:, c_char), allocatable, target :: wanted
        type(c_options) :: options
        options%struct_size = c_sizeof(options)
        if (present(device)) then
            wanted = to_c(device)
            options%device = c_loc(wanted)
        end if
        call self%free()
        call check(c_database_open(pack%handle, options, self%handle), error)
    end subroutine

    !> `solve_for` and `given` name a declared inverse: the channel's value takes the axis's place.
    subroutine look_up_reals(self, table, queries, answers, gradient, solve_for, given, error)
        class(texeldb_database), intent(in) :: self
        character(*), intent(in) :: table
        real(c_double), intent(in), contiguous, target :: queries(..)
        type(texeldb_answers), intent(inout) :: answers
        logical, intent(in), optional :: gradient
        character(*), intent(in), optional :: solve_for, given
        type(texeldb_error), intent(out), optional :: error
        character(:, c_char), allocatable, target :: axis, channel
        type(c_call_options) :: options
        if (present(gradient)) options%flags = merge(gradient_flag, 0, gradient)
        if (present(solve_for)) then
            axis = to_c(solve_for)
            options%inverse_axis = c_loc(axis)
        end if
        if (present(given)) then
            channel = to_c(given)
            options%inverse_channel = c_loc(channel)
        end if
        call look_up(self, table, columns_of(float64_type, c_loc(queries), shape(queries)), &
                     options, answers, error)
    end subroutine

    subroutine look_up_integers(self, table, queries, answers, error)
        class(texeldb_database), intent(in) :: self
        character(*), intent(in) :: table
        integer(c_int64_t), intent(in), contiguous, target :: queries(..)
        type(texeldb_answers), intent(inout) :: answers
        type(texeldb_error), intent(out), optional :: error
        call look_up(self, table, columns_of(int64_type, c_loc(queries), shape(queries)), &
                     c_call_options(), answers, error)
    end subroutine

    subroutine look_up_strings(self, table, queries, answers, error)
        class(texeldb_database), intent(in) :: self
        character(*), intent(in) :: table, queries(:)
        type(texeldb_answers), intent(inout) :: answers
        type(texeldb_error), intent(out), optional :: error
        type(c_strings), target :: strings
        call terminate(queries, strings)
        call look_up(self, table, [c_array(text_type, 0, size(queries), c_loc(strings%pointers))], &
                     c_call_options(), answers, error)
    end subroutine

    subroutine look_up(self, table, queries, options, answers, error)
        class(texeldb_database), intent(in) :: self
        character(*), intent(in) :: table
        type(c_array), intent(in) :: queries(:)
        type(c_call_options), value :: options
        type(texeldb_answers), intent(inout) :: answers
        type(texeldb_error), intent(out), optional :: error
        options%struct_size = c_sizeof(options)
        call answers%free()
        call check(c_lookup(self%handle, to_c(table), queries, size(queries, kind=c_size_t), &
                            options, answers%handle), error)
    end subroutine

    !> A view of each column of an array of 8-byte numbers.
    function columns_of(type, values, lengths) result(columns)
        integer(c_int32_t), intent(in) :: type
        type(c_ptr), intent(in) :: values
        integer, intent(in) :: lengths(:)
        type(c_array), allocatable :: columns(:)
        integer(c_int64_t), pointer :: words(:, :)
        integer :: i
        call c_f_pointer(values, words, [product(lengths(:min(1, size(lengths)))), product(lengths(2:))])
        columns = [(c_array(type, 0, size(words, 1)), i=1, size(words, 2))]
        do i = 1, merge(size(columns), 0, size(words) > 0)
            columns(i)%values = c_loc(words(1, i))
        end do
    end function

    subroutine free_database(self)
        class(texeldb_database), intent(inout) :: self
        call c_database_free(self%handle)
        self%handle = c_null_ptr
    end subroutine

    ! ---- Answers. A column of vectors gives one after another.

    !> A column of floats. It is NaN where there is no answer.
    function reals(self, name) result(values)
        class(texeldb_answers), intent(in) :: self
        character(*), intent(in) :: name
        real(c_double), allocatable :: values(:)
        type(c_array) :: column
        column = column_of(self, name)
        select case (column%type)
        case (float32_type)
            values = transfer(bytes_of(column, 4), [0.0_c_float], count_of(column))
        case (float64_type)
            values = transfer(bytes_of(column, 8), [0.0_c_double], count_of(column))
        case default
            error stop "texeldb: '"//trim(name)//"' holds neither float32 nor float64"
        end select
        where (self%nulls(name)) values = ieee_value(0.0_c_double, ieee_quiet_nan)
    end function

    !> A column of integers, booleans, dates or timestamps. It is 0 where there is no answer.
    function integers(self, name) result(values)
        class(texeldb_answers), intent(in) :: self
        character(*), intent(in) :: name
        integer(c_int64_t), allocatable :: values(:)
        type(c_array) :: column
        column = column_of(self, name)
        select case (column%type)
        case (bool_type, int8_type, uint8_type)
            values = transfer(bytes_of(column, 1), [0_c_int8_t], count_of(column))
        case (int16_type, uint16_type)
            values = transfer(bytes_of(column, 2), [0_c_int16_t], count_of(column))
        case (int32_type, uint32_type, date_type)
            values = transfer(bytes_of(column, 4), [0_c_int32_t], count_of(column))
        case (int64_type, timestamp_type, nanos_type)
            values = transfer(bytes_of(column, 8), [0_c_int64_t], count_of(column))
        case default
            error stop "texeldb: '"//trim(name)//"' holds no integers that always fit int64"
        end select
        if (column%type >= uint8_type .and. column%type <= uint32_type) then
            values = ibits(values, 0, shiftl(8, column%type - uint8_type))
        end if
    end function

    !> Where the column has no answer: the query found no row, or its value is null.
    function nulls(self, name) result(is_null)
        class(texeldb_answers), intent(in) :: self
        character(*), intent(in) :: name
        logical, allocatable :: is_null(:)
        integer(c_int8_t), pointer :: flags(:)
        type(c_array) :: column
        column = column_of(self, name)
        allocate (is_null(count_of(column)), source=.false.)
        if (.not. c_associated(column%nulls)) return
        call c_f_pointer(column%nulls, flags, [column%rows])
        is_null = [spread(flags /= 0, 1, max(1, column%vector_length))]
    end function

    !> The string that answers query `i`, counted from 1. It is empty if there is none.
    function text(self, name, i)
        class(texeldb_answers), intent(in) :: self
        character(*), intent(in) :: name
        integer, intent(in) :: i
        character(:), allocatable :: text
        type(c_ptr) :: characters
        integer(c_size_t) :: length
        call check(c_result_text(self%handle, to_c(name), int(i - 1, c_size_t), characters, length))
        text = from_c(characters, length)
    end function

    subroutine free_answers(self)
        class(texeldb_answers), intent(inout) :: self
        call c_result_free(self%handle)
        self%handle = c_null_ptr
    end subroutine

    type(c_array) function column_of(answers, name) result(column)
        class(texeldb_answers), intent(in) :: answers
        character(*), intent(in) :: name
        call check(c_result_column(answers%handle, to_c(name), any_type, column))
    end function

    pure integer(c_size_t) function count_of(column)
        type(c_array), intent(in) :: column
        count_of = column%rows*max(1, column%vector_length)
    end function

    function bytes_of(column, each) result(bytes)
        type(c_array), intent(in) :: column
        integer, intent(in) :: each
        integer(c_int8_t), pointer, contiguous :: bytes(:)
        call c_f_pointer(column%values, bytes, [count_of(column)*each])
    end function

    ! ---- Text and errors

    pure function to_c(string)
        character(*), intent(in) :: string
        character(len_trim(string) + 1, c_char) :: to_c
        to_c = trim(string)//c_null_char
    end function

    function from_c(characters, length) result(string)
        type(c_ptr), intent(in) :: characters
        integer(c_size_t), intent(in) :: length
        character(length) :: string
        character(length, c_char), pointer :: view
        if (length == 0) return
        call c_f_pointer(characters, view)
        string = view
    end function

    subroutine terminate(strings, for_c)
        character(*), intent(in) :: strings(:)
        type(c_strings), intent(out), target :: for_c
        integer :: i
        allocate (character(len(strings) + 1, c_char) :: for_c%terminated(size(strings)))
        allocate (for_c%pointers(size(strings)))
        do i = 1, size(strings)
            for_c%terminated(i) = to_c(strings(i))
            for_c%pointers(i) = c_loc(for_c%terminated(i))
        end do
    end subroutine

    subroutine check(status, error)
        integer(c_int32_t), intent(in) :: status
        type(texeldb_error), intent(out), optional :: error
        if (status /= 0) call fail(status, from_c(c_last_error(), c_strlen(c_last_error())), error)
    end subroutine

    subroutine fail(status, message, error)
        integer(c_int32_t), intent(in) :: status
        character(*), intent(in) :: message
        type(texeldb_error), intent(out), optional :: error
        if (.not. present(error)) error stop "texeldb: "//message
        error = texeldb_error(status, message)
    end subroutine

end module
