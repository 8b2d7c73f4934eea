program module_test
    use, intrinsic :: iso_fortran_env, only: dp => real64, int64
    use, intrinsic :: ieee_arithmetic, only: ieee_is_nan
    use texeldb
    implicit none(type, external)

    type(texeldb_builder) :: table
    type(texeldb_pack) :: pack
    type(texeldb_database) :: db
    type(texeldb_answers) :: answers
    type(texeldb_error) :: error

    call a_grid_takes_fortrans_order()
    call a_transposed_channel_is_refused()
    call keys_and_ranges_survive_a_file()
    call every_width_is_widened()
    call errors_come_back()
    call answers%free()
    call db%free()
    call pack%free()
    call table%free()

contains

    subroutine expect(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (.not. holds) error stop "expected "//what
    end subroutine

    logical function near(found, wanted)
        real(dp), intent(in) :: found(:), wanted(:)
        near = size(found) == size(wanted)
        if (near) near = all(abs(found - wanted) < 1e-12_dp)
    end function

    subroutine start_grid()
        call table%start("grid")
        call table%axis("x", [1.0_dp, 2.0_dp])
        call table%axis("y", [1.0_dp, 2.0_dp, 3.0_dp])
        call table%axis("z", [1.0_dp, 2.0_dp, 3.0_dp, 4.0_dp])
    end subroutine

    subroutine a_grid_takes_fortrans_order()
        real(dp) :: v(2, 3, 8), points(4, 3)
        real(dp), allocatable :: found(:)
        integer :: x, y, z
        v = reshape([(((100*x + 10*y + z/2.0_dp, x=1, 2), y=1, 3), z=1, 8)], shape(v))
        call start_grid()
        call table%add("v", v(:, :, 2::2))
        call table%edge("z", "clamp")
        call table%build(pack)
        call db%open(pack)

        points = reshape([2, 0, 1, 9, 1, 0, 3, 1, 3, 0, 9, 1], shape(points))
        call db%lookup("grid", points(::2, :), answers, gradient=.true.)
        call expect(near(answers%reals("v"), [213.0_dp, 134.0_dp]), "the values at two nodes")
        call expect(near(answers%reals("dv/dy"), [10.0_dp, 10.0_dp]), "the slope along y")
        call db%lookup("grid", points(3:, :), answers)
        found = answers%reals("v")
        call expect(all(ieee_is_nan(found) .eqv. [.false., .true.]), "NaN off the grid")
        call db%lookup("grid", points(:0, :), answers)
        call expect(size(answers%reals("v")) == 0, "no answers to no queries")
    end subroutine

    subroutine a_transposed_channel_is_refused()
        real(dp) :: v(4, 3, 2)
        v = 0
        call start_grid()
        call table%add("v", v, error)
        call expect(index(error%message, "one dimension for each axis") > 0, "a refusal")
        call table%add("v", [v], error)
        call expect(error%status /= 0, "a refusal of a flat channel")
    end subroutine

    subroutine keys_and_ranges_survive_a_file()
        call table%start("ports")
        call table%add("code", [character(8) :: "OSL", "ÅES"])
        call table%add("metres", [208_int64, -21_int64])
        call table%key(["code"])
        call table%build(pack)
        call table%start("bands")
        call table%add("low", [0_int64, 10_int64])
        call table%add("high", [5_int64, 20_int64])
        call table%add("name", ["calm ", "storm"])
        call table%range("low", "high")
        call table%build(pack)
        call pack%save("module_test.texel")
        call pack%open("module_test.texel   ")
        call db%open(pack, device="host")

        call db%lookup("ports", [character(20) :: "ÅES", "SFO", "OSL"], answers)
        call expect(all(answers%integers("metres") == [-21, 0, 208]), "the keys' values")
        call expect(all(answers%nulls("metres") .eqv. [.false., .true., .false.]), "one miss")
        call db%lookup("bands", [7_int64, 20_int64], answers)
        call expect(answers%text("name", 1)//"|"//answers%text("name", 2) == "|storm", "a name")
    end subroutine

    !> Row 5 has all bits set, and row 3 all but the highest.
    subroutine every_width_is_widened()
        character(4096) :: path
        real(dp), allocatable :: vectors(:)
        call get_command_argument(1, path)
        call pack%open(path)
        call db%open(pack)
        call db%lookup("rows", [5_int64, 3_int64], answers)
        call expect(all(answers%integers("int8") == [-1, 127]), "int8")
        call expect(all(answers%integers("uint8") == [255, 127]), "uint8")
        call expect(all(answers%integers("int16") == [-1, 32767]), "int16")
        call expect(all(answers%integers("uint16") == [65535, 32767]), "uint16")
        call expect(all(answers%integers("int32") == [-1, huge(0)]), "int32")
        call expect(all(answers%integers("uint32") == [2_int64**32 - 1, 2_int64**31 - 1]), "uint32")
        call expect(all(answers%integers("int64") == [-1_int64, huge(0_int64)]), "int64")
        vectors = answers%reals("float32[4]")
        call expect(near(vectors(6:7), [6447760408576.0_dp, -78766243840.0_dp]), "float32[4]")
    end subroutine

    subroutine errors_come_back()
        call db%lookup("heliports", [1_int64], answers, error)
        call expect(index(error%message, "no table 'heliports'") > 0, "the table's name")
        call pack%open("absent.texel", error)
        call expect(error%status == 3, "a file error")
        call table%start("t", error)
        call expect(error%status == 0, "success to clear the error")
    end subroutine

end program
